// The broker's limit: a socket that finds each message's `ack` header and answers it, and does nothing else.
import { once } from 'node:events';
import { connect } from 'node:net';
import { frame, subscribeHeaders } from '../../stomp-headers.js';
import type { Prepare } from '../contender.js';

const ACK_HEADER = /\nack:(.*)/;

export const prepare: Prepare = async (job, tally) => {
  const { host, port, login, passcode } = job.server;
  const socket = connect({ host, port, noDelay: true }).setEncoding('latin1');
  socket.write(frame('CONNECT', { 'accept-version': '1.2', host: '/', login, passcode }));
  await once(socket, 'data');

  let rest = '';
  function acknowledge(chunk: string): void {
    const frames = (rest + chunk).split('\0');
    rest = frames.pop()!;
    socket.write(frames.map((message) => frame('ACK', { id: ACK_HEADER.exec(message)![1] })).join(''));
    tally.handled += frames.length;
  }

  return {
    start: () =>
      void socket.on('data', acknowledge).write(frame('SUBSCRIBE', { id: 1, ...subscribeHeaders(job) })),
    async stop() {
      socket.off('data', acknowledge).write(frame('DISCONNECT', { receipt: 1 }));
      await once(socket, 'data');
      socket.destroy();
    },
  };
};
