import { on } from 'node:events';
import { connect } from 'node:net';
import { ENDPOINT, type Job } from '../job.js';
import { orderOf } from '../order.js';
import { frame, sendHeaders } from '../stomp-headers.js';

const BYTES_PER_COMMIT = 1024 * 1024;

function sendFrame(job: Job, id: number, extra: object): string {
  const order = orderOf(id, job);
  // Nest's own transport reads nothing but its envelope.
  const body = job.program === 'nest-rmq' ? { pattern: 'order', data: order } : order;
  // The other brokers give each message a lasting id themselves.
  const identity = job.server.family === 'rabbitmq' && { 'amqp-message-id': `${job.queue}-${id}` };
  const death = job.work === 'replay' && { mdb_endpoint: ENDPOINT, mdb_reason: 'attempts-exhausted' };
  const headers = { ...sendHeaders(job, job.queue, job.topic), ...identity, ...death, ...extra };
  return frame('SEND', headers, JSON.stringify(body));
}

/** Puts the round's persistent messages on the broker, many to a write and to a disk sync. */
export async function prefill(job: Job): Promise<void> {
  const { host, port, login, passcode } = job.server;
  const socket = connect({ host, port, noDelay: true });
  const chunks = on(socket, 'data', { close: ['close'] });

  async function exchange(frames: string, answers: number): Promise<void> {
    socket.write(frames);
    for (let received = ''; received.split('\0').length <= answers;) {
      const { done, value } = await chunks.next();
      received += value?.[0] ?? '';
      if (done || /^ERROR$/m.test(received)) throw new Error(`The backlog was refused: ${received}`);
    }
  }

  try {
    await exchange(frame('CONNECT', { 'accept-version': '1.2', host: '/', login, passcode }), 1);
    const transaction = 'prefill';
    const perCommit = Math.ceil(BYTES_PER_COMMIT / Math.max(job.bodyBytes, 1024));
    for (let first = 0; first < job.count; first += perCommit) {
      const last = Math.min(first + perCommit, job.count) - 1;
      let frames = frame('BEGIN', { transaction });
      for (let id = first; id < last; id++) frames += sendFrame(job, id, { transaction });
      // On RabbitMQ, only a SEND's own receipt says that it is stored.
      frames += sendFrame(job, last, { transaction, receipt: 'last' });
      await exchange(frames + frame('COMMIT', { transaction, receipt: 'commit' }), 2);
    }
  } finally {
    socket.destroy();
  }
}
