import { jest } from '@jest/globals';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Delivery } from '../../../lib/broker/broker.js';
import { Connection } from '../../../lib/broker/stomp/connection/connection.js';
import { StompConsumer } from '../../../lib/broker/stomp/consuming/stomp-consumer.js';
import { PlainDialect } from '../../../lib/broker/stomp/dialects/plain-dialect.js';

/** A consumer with `count` messages in hand, and the commands of each write that it makes from then on. */
async function holding(count: number) {
  const writes: string[][] = [];
  const socket = new Duplex({
    read() {},
    write(chunk, _, done) {
      writes.push(String(chunk).match(/(?<=^|\0)[A-Z]+/g)!);
      done();
    },
  });
  const connection = new Connection(socket as Socket, {} as never);
  const request = { source: { kind: 'queue', name: 'orders' }, prefetch: 512 } as const;
  const consumer = new StompConsumer(connection, new PlainDialect('any'), request, { headers: {} }, 0);
  const deliveries: Delivery[] = [];
  consumer.addConsumer({ id: 'main' });
  consumer.deliverTo((delivery) => deliveries.push(delivery));
  for (let id = 0; id < count; id++) socket.push(`MESSAGE\nsubscription:main\nack:${id}\n\nbody\0`);
  await nextTurn();
  writes.length = 0;

  const acknowledge = async (turns: number) => {
    for (let turn = 0; turn < turns; turn++) {
      deliveries.shift()!.ack();
      await nextTurn();
    }
  };
  return { consumer, writes, acknowledge };
}

describe('acknowledgements', () => {
  beforeEach(() => void jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'queueMicrotask'] }));
  afterEach(() => void jest.useRealTimers());

  it('leave at once while few messages are in hand', async () => {
    const { writes, acknowledge } = await holding(32);
    await acknowledge(2);
    expect(writes).toEqual([['ACK'], ['ACK']]);
  });

  it('gather in a backlog, until they would keep a part of the window from the handlers', async () => {
    const { writes, acknowledge } = await holding(100);
    await acknowledge(4);
    expect(writes).toEqual([['ACK', 'ACK', 'ACK', 'ACK']]);
  });

  it('gather for 4 ms at most', async () => {
    const { writes, acknowledge } = await holding(500);
    await acknowledge(1);
    jest.advanceTimersByTime(3);
    await acknowledge(1);
    jest.advanceTimersByTime(1);
    expect(writes).toEqual([['ACK', 'ACK']]);
  });

  it('leave at once when the consumer stops, ahead of its last frames', async () => {
    const { consumer, writes, acknowledge } = await holding(500);
    await acknowledge(2);
    void consumer.settle();
    await nextTurn();
    expect(writes).toEqual([['ACK', 'ACK', 'BEGIN', 'ABORT']]);
  });
});
