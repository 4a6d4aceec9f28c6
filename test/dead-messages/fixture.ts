import {
  DeadMessages,
  type EndpointOptions,
  type MessageContext,
  NonRetryableError,
} from '../../lib/index.js';
import { Runtime } from '../../lib/module/runtime.js';
import { bean, type TestApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { uniqueName } from '../support/unique-name.js';
import { until } from '../support/until.js';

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

/** Sends with headers that a producer may not set. */
export function putOn({ container }: TestApplication, name: string, headers: object, body = '{}') {
  return Runtime.of(container)!.brokers.send({
    broker: 'default',
    destination: { kind: 'queue', name },
    headers: { 'content-type': 'application/json', ...headers },
    body: Buffer.from(body),
    form: 'text',
    persistent: true,
  });
}

/** Fills an endpoint's dead queue with `{ n }`, quicker than by failing. Returns the ids. */
export async function bury(application: TestApplication, name: string, count: number, headers = {}) {
  const queue = Runtime.of(application.container)!.endpoints.get(name).scope.settings.deadMessageDestination;
  const death = { mdb_endpoint: name, mdb_reason: 'non-retryable', mdb_failed_at: new Date(0).toISOString() };
  const put = (n: number) =>
    putOn(application, queue.name, { ...death, mdb_id: `buried-${n}`, ...headers }, `{"n":${n}}`);
  for (let from = 0; from < count; from += 2000)
    await Promise.all(range(Math.min(2000, count - from)).map((n) => put(from + n)));
  return range(count).map((n) => `buried-${n}`);
}

/** The headers of all that is on a queue, markers included. */
export async function takeAll(application: TestApplication, name: string) {
  const taken: MessageContext['headers'][] = [];
  await putOn(application, name, { last: 'true' });
  const broker = Runtime.of(application.container)!.brokers.get('default');
  const subscription = broker.subscribe(
    { source: { kind: 'queue', name }, prefetch: 100 },
    { onDelivery: (delivery) => (taken.push(delivery.headers), delivery.ack()), onState() {} },
  );
  await until(() => taken.at(-1)?.last);
  await subscription.close();
  return taken.slice(0, -1);
}
