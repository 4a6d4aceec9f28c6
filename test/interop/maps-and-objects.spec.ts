import { sink, startApplication, type TestApplication } from '../support/application.js';
import { uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { describeWithJava, type JmsMessage } from './jms-peer.js';

const BODIES: [string, JmsMessage][] = [
  ['MapMessage', { map: { city: 'Łódź', amount: 7 } }],
  ['ObjectMessage', { object: 'Łódź' }],
];
const CASES = BODIES.flatMap(([kind, body]) =>
  [true, false].map((persistent) => ({ kind, body, persistent })),
);

describeWithJava('a message that STOMP does not carry', (java, { url, family }) => {
  const warnings = ({ lines }: TestApplication) => lines.filter((line) => line.includes('MapMessage'));

  async function start(destination: string, options = {}) {
    const inbox = sink(destination, options);
    const application = await startApplication({ url }, [inbox.provider]);
    await until(() => application.container.endpoints()[0].state === 'running');
    return { inbox, application };
  }

  /** The text behind it gets through, and the log says what became of it. */
  async function meet(destination: string, message: JmsMessage, options = {}): Promise<string> {
    const { inbox, application } = await start(destination, options);
    await until(() => application.container.endpoints()[0].pool.connections >= connections(destination));
    const mark = uniqueName();
    await java.send(destination, { ...message, properties: { mark } });
    await java.send(destination, { text: 'next', persistent: message.persistent });
    await inbox.take(1);
    await application.close();
    expect(inbox.bodies()).toEqual(['next']);
    expect(application.dead).toEqual([]);
    expect(warnings(application)).toHaveLength(1);
    return `mark = '${mark}'`;
  }

  /** On ActiveMQ a second connection holds the durable subscription. */
  const connections = (destination: string) => (family === 'activemq' && destination[0] === '/' ? 2 : 1);

  it.each(CASES)('is still a $kind after a queue, persistent: $persistent', async ({ body, persistent }) => {
    const queue = uniqueName();
    const selector = await meet(queue, { ...body, persistent });
    const place = family === 'activemq' && persistent ? 'ActiveMQ.DLQ' : queue;
    expect(await java.receive(place, selector)).toMatchObject(body);
  });

  it.each(CASES)('is still a $kind after a topic, persistent: $persistent', async ({ body, persistent }) => {
    const [name, subscription] = [uniqueName(), 'audit'];
    const selector = await meet(`/topic/${name}`, { ...body, persistent }, { subscription });
    const message = await (family === 'artemis'
      ? java.receive(`/topic/${name}::${subscription}.${name}`, selector)
      : persistent
        ? java.receive('ActiveMQ.DLQ', selector)
        : java.receiveDurable(`/topic/${name}`, `${subscription}@${name}`, subscription));
    expect(message).toMatchObject(body);
  });

  it('shows in health before those left on the queue can block it', async () => {
    const queue = uniqueName();
    const { application } = await start(queue, { prefetch: 4 });
    for (const amount of [1, 2]) await java.send(queue, { map: { amount }, persistent: false });
    await until(async () => (await application.health()).status === 'down');
    expect(application.container.endpoints()[0].problem).toMatch(/2 messages .*MapMessage/);
  });

  it('is an empty text to an endpoint that expects such', async () => {
    const queue = uniqueName();
    const { inbox } = await start(queue, { body: 'text' });
    await java.send(queue, { text: '' });
    expect((await inbox.take(1))[0].body).toBe('');
  });
});
