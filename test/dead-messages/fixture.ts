import {
  DeadMessages,
  type EndpointOptions,
  type MessageContext,
  NonRetryableError,
} from '../../lib/index.js';
import { bean, type TestApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { uniqueName } from '../support/unique-name.js';

/** An endpoint whose messages all die, until `broken` is false. */
export function patient(name: string, options: EndpointOptions<any, any> = {}) {
  const destination = options.destination ?? uniqueName('dead');
  const self = {
    destination,
    deadQueue: `DLQ.${destination}`,
    broken: true,
    handled: [] as ({ body: any } & Pick<MessageContext, 'id' | 'attempt' | 'headers' | 'raw'>)[],
    provider: bean(
      name,
      { destination, maxPoolSize: 1, ...options },
      (body, { id, attempt, headers, raw }) => {
        if (self.broken) throw new NonRetryableError('Out of stock');
        self.handled.push({ body, id, attempt, headers, raw });
      },
    ),
    /** Sends `{ n }` under the ids that it returns, and waits until they are dead. */
    async kill({ producer, container, settled }: TestApplication, count: number): Promise<string[]> {
      const before = container.endpoint(name).counts.dead;
      const ids = range(count).map((n) => `${name}-${before + n}`);
      await Promise.all(ids.map((id, n) => producer.send(destination, { n }, { id })));
      await settled(name, before + count, 120_000);
      return ids;
    },
  };
  return self;
}

export function deadMessagesOf({ nest }: TestApplication) {
  const messages = nest.get(DeadMessages);
  const ids = async (...parameters: Parameters<DeadMessages['list']>) =>
    (await messages.list(...parameters)).map(({ id }) => id);
  return { messages, ids };
}
