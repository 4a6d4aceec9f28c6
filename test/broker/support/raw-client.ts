import { connect } from 'node:net';
import { FrameReader } from '../../../lib/broker/stomp/wire/frame-reader.js';
import type { BrokerServer } from '../../support/servers/index.js';

/** Acts as another producer: writes these frames, each without its NUL, and waits until the broker has them. */
export function asAnotherClient(
  { host, port, login, passcode }: BrokerServer,
  frames: string[],
): Promise<void> {
  const socket = connect(port, host);
  socket.write(`CONNECT\naccept-version:1.2\nhost:/\nlogin:${login}\npasscode:${passcode}\n\n\0`);
  let receipts = 0;
  return new Promise<void>((resolve, reject) => {
    const reader = new FrameReader(({ command, headers, body }) => {
      if (command === 'ERROR') reject(new Error(`${headers.message} ${body}`));
      if (command === 'RECEIPT' && ++receipts === frames.length) resolve();
      if (command !== 'CONNECTED') return;
      socket.write(frames.map((frame, index) => `${frame.replace('\n', `\nreceipt:${index}\n`)}\0`).join(''));
    });
    socket.on('data', (chunk) => reader.push(chunk)).on('error', reject);
  }).finally(() => socket.destroy());
}
