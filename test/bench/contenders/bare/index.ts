// The servers' limit: a socket that finds each message's `ack` header and answers it. With a database, it
// first runs the handler's statements in shared transactions, and keeps no record against duplicates.
import { once } from 'node:events';
import { connect } from 'node:net';
import type { DataSource } from 'typeorm';
import { frame, subscribeHeaders } from '../../stomp-headers.js';
import type { Prepare } from '../contender.js';
import { Invoice, invoiceOf } from '../database.js';

const ACK_HEADER = /\nack:(.*)/;

export const prepare: Prepare = async (job, tally, dataSource) => {
  const { host, port, login, passcode } = job.server;
  const socket = connect({ host, port, noDelay: true }).setEncoding('latin1');
  socket.write(frame('CONNECT', { 'accept-version': '1.2', host: '/', login, passcode }));
  await once(socket, 'data');

  function acknowledge(messages: string[]): void {
    socket.write(messages.map((message) => frame('ACK', { id: ACK_HEADER.exec(message)![1] })).join(''));
    tally.handled += messages.length;
  }

  let rest = '';
  const waiting: string[] = [];
  const { messagesPerTransaction = 1 } = job;
  function receive(chunk: string): void {
    const frames = (rest + chunk).split('\0');
    rest = frames.pop()!;
    if (!dataSource) return acknowledge(frames);
    waiting.push(...frames);
    while (waiting.length >= messagesPerTransaction)
      void insertEach(dataSource, waiting.splice(0, messagesPerTransaction)).then(acknowledge);
  }

  return {
    start: () =>
      void socket.on('data', receive).write(frame('SUBSCRIBE', { id: 1, ...subscribeHeaders(job) })),
    async stop() {
      socket.off('data', receive).write(frame('DISCONNECT', { receipt: 1 }));
      await once(socket, 'data');
      socket.destroy();
    },
  };
};

function insertEach(dataSource: DataSource, messages: string[]): Promise<string[]> {
  return dataSource.transaction(async (manager) => {
    for (const message of messages)
      await manager.insert(Invoice, invoiceOf(JSON.parse(message.slice(message.indexOf('\n\n')))));
    return messages;
  });
}
