import { connect } from 'node:net';

export interface CancellableClient {
  readonly host: string;
  readonly port: number;
  readonly processID: number;
  readonly secretKey: number;
}

const CANCEL_REQUEST = 80877102;
const PATIENCE = 2000;

/**
 * PostgreSQL notices a closed connection only when the statement ends, and holds its locks until then.
 * The protocol's cancel request needs no place in the pool, and passes through PgBouncer.
 */
export function requestCancel({ host, port, processID, secretKey }: CancellableClient): Promise<void> {
  const request = Buffer.alloc(16);
  [request.length, CANCEL_REQUEST, processID, secretKey].forEach((word, i) =>
    request.writeInt32BE(word, i * 4),
  );
  return new Promise((resolve, reject) => {
    const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
    socket.setTimeout(PATIENCE, () => socket.destroy());
    socket.on('error', reject).on('close', () => resolve());
    socket.resume().write(request);
  });
}
