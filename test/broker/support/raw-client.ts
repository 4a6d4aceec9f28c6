import { connect } from 'node:net';
import { FrameReader } from '../../../lib/broker/stomp/wire/frame-reader.js';
import type { BrokerServer } from '../../support/servers/index.js';

/** Writes these frames, each without its NUL. Resolves once the broker has them and has sent so many bodies. */
export function asAnotherClient(server: BrokerServer, frames: string[], messages = 0): Promise<string[]> {
  const socket = connect(server.port, server.host);
  socket.write(
    `CONNECT\naccept-version:1.2\nhost:/\nlogin:${server.login}\npasscode:${server.passcode}\n\n\0`,
  );
  const bodies: string[] = [];
  let receipts = 0;
  return new Promise<string[]>((resolve, reject) => {
    const reader = new FrameReader(({ command, headers, body }) => {
      if (command === 'ERROR') reject(new Error(`${headers.message} ${body}`));
      if (command === 'RECEIPT') receipts++;
      if (command === 'MESSAGE') bodies.push(String(body));
      if (receipts === frames.length && bodies.length >= messages) resolve(bodies);
      if (command !== 'CONNECTED') return;
      socket.write(frames.map((frame, index) => `${frame.replace('\n', `\nreceipt:${index}\n`)}\0`).join(''));
    });
    socket.on('data', (chunk) => reader.push(chunk)).on('error', reject);
  }).finally(() => socket.destroy());
}
