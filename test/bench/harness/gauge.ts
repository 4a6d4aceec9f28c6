import { connect } from 'amqplib';
import { startJava } from '../../java/java-peers.js';
import type { BrokerServer } from '../../support/servers/index.js';

/** The broker's own word on a queue, by a way that no contender uses. */
export interface Gauge {
  /** If not, a queue is known to be empty only once its consumers have left. */
  countsUnacknowledged: boolean;
  read(queue: string): Promise<{ messages: number; consumers: number }>;
  purge(queue: string): Promise<unknown>;
  close(): Promise<void>;
}

export async function gaugeOf(broker: BrokerServer): Promise<Gauge> {
  if (broker.family !== 'rabbitmq') {
    const jvm = startJava('QueueGauge', broker);
    return {
      countsUnacknowledged: true,
      read: (queue) => jvm.call('read', queue),
      purge: (queue) => jvm.call('purge', queue),
      close: () => jvm.close(),
    };
  }
  const connection = await connect(broker.amqpUrl!, { noDelay: true });
  const channel = await connection.createChannel();
  // The call that failed rejects with the same error.
  channel.on('error', () => {});
  return {
    countsUnacknowledged: false,
    async read(queue) {
      const { messageCount, consumerCount } = await channel.checkQueue(queue);
      return { messages: messageCount, consumers: consumerCount };
    },
    purge: (queue) => channel.purgeQueue(queue),
    close: () => connection.close(),
  };
}
