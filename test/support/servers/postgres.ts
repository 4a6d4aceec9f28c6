import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { chown, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Address, addressOf, HOST, LOGIN, PASSCODE, type Recipe } from './recipe.js';

const VERSIONS = '/usr/lib/postgresql';
const NOBODY = { uid: 65534, gid: 65534 };

function findPrograms(): string | undefined {
  return (existsSync(VERSIONS) ? readdirSync(VERSIONS) : [])
    .map((version) => join(VERSIONS, version, 'bin'))
    .findLast((folder) => existsSync(join(folder, 'postgres')));
}

export async function runOnPostgres({ url }: Address, sql: string): Promise<void> {
  const { default: pg } = await import('pg');
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export const postgres: Recipe = {
  isInstalled: () => findPrograms() !== undefined,
  probe: (address) => runOnPostgres(address, 'SELECT 1'),

  async prepare(folder, freePort) {
    const programs = findPrograms()!;
    const port = await freePort();
    // PostgreSQL refuses to run as root.
    const user = process.getuid?.() === 0 ? NOBODY : undefined;
    if (user) await chown(folder, user.uid, user.gid);
    await writeFile(join(folder, 'password'), PASSCODE);
    await promisify(execFile)(
      join(programs, 'initdb'),
      [
        ...['--pgdata=data', '--no-sync', '--encoding=UTF8', '--locale=C.UTF-8'],
        ...['--auth=scram-sha-256', `--username=${LOGIN}`, '--pwfile=password'],
      ],
      { cwd: folder, ...user },
    );
    return {
      address: addressOf('postgres', port, '/postgres'),
      command: [
        ...[join(programs, 'postgres'), '-D', 'data', '-h', HOST, '-p', String(port)],
        ...['--unix_socket_directories=', '--max_connections=300'],
      ],
      user,
      // SIGTERM would wait for the clients to leave.
      stopSignal: 'SIGINT',
      // Ends every backend at once, without a checkpoint. SIGKILL would leak shared memory.
      crashSignal: 'SIGQUIT',
    };
  },
};
