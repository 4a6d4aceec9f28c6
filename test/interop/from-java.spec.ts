import { setTimeout as sleep } from 'node:timers/promises';
import { NonRetryableError } from '../../lib/index.js';
import { bean, sink, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { uniqueName } from '../support/servers/index.js';
import { describeWithJava, type JmsMessage } from './jms-peer.js';
import { EVERY_BYTE, LONG_TEXT, NAME, TEXT } from './samples.js';

describeWithJava('a message from Java', (java, { url }) => {
  async function receive(message: JmsMessage) {
    const queue = uniqueName();
    const inbox = sink(queue);
    const sent = await java.send(queue, message);
    await startApplication({ url }, [inbox.provider]);
    return { ...(await inbox.take(1))[0], sent };
  }

  it.each([
    ['text', { text: TEXT }, TEXT],
    ['long text', { text: LONG_TEXT }, LONG_TEXT],
    ['text with a NUL', { text: 'a\0b' }, 'a\0b'],
    ['JSON', { text: `{"name":"${TEXT}","id":9007199254740993}` }, { name: TEXT, id: 9007199254740993n }],
    ['bytes', { bytes: EVERY_BYTE.toString('base64') }, EVERY_BYTE],
    ['bytes that read as text', { bytes: btoa('plain') }, Buffer.from('plain')],
  ])('keeps its %s', async (_kind, message, body) => {
    expect((await receive(message)).body).toEqual(body);
  });

  it('shows its properties and JMS headers', async () => {
    const { headers, sent } = await receive({
      text: 'x',
      properties: { name: NAME, path: 'C:\\new\nline', count: 7, price: 1.5, urgent: true },
      ...{ correlationId: 'ID:order-7', type: 'Order', priority: 8, timeToLive: 600_000 },
    });
    expect(headers).toMatchObject({
      ...{ name: NAME, path: 'C:\\new\nline', count: '7', price: '1.5', urgent: 'true' },
      ...{ 'correlation-id': 'ID:order-7', type: 'Order', priority: '8', expires: String(sent.expiration) },
    });
  });

  it('is not handled once it has expired', async () => {
    const queue = uniqueName();
    const inbox = sink(queue);
    const { expiration } = await java.send(queue, { text: 'stale', timeToLive: 1 });
    await java.send(queue, { text: 'fresh' });
    await sleep(Math.max(expiration + 2 - Date.now(), 0));
    await startApplication({ url }, [inbox.provider]);
    expect((await inbox.take(1))[0].body).toBe('fresh');
  });

  it('is chosen by a selector, and the rest stay for Java', async () => {
    const queue = uniqueName();
    const inbox = sink(queue, { selector: "amount > 100 AND city = 'Łódź'" });
    await java.send(queue, { text: 'small', properties: { amount: 20, city: 'Łódź' } });
    await java.send(queue, { text: 'large', properties: { amount: 1000, city: 'Łódź' } });
    await startApplication({ url }, [inbox.provider]);
    expect((await inbox.take(1))[0].body).toBe('large');
    expect((await java.receive(queue)).text).toBe('small');
  });

  it('runs in order with the others of its group', async () => {
    const destination = uniqueName();
    const finished = { a: [] as number[], b: [] as number[] };
    for (const step of range(10)) {
      for (const group of ['a', 'b'])
        await java.send(destination, {
          text: JSON.stringify({ group, step }),
          properties: { JMSXGroupID: group },
        });
    }
    // Left to the pool, the later steps would finish first.
    const handler = bean('Steps', { destination }, async ({ group, step }) => {
      await sleep(20 - 2 * step);
      finished[group].push(step);
    });
    await (await startApplication({ url }, [handler])).settled('Steps', 20);
    expect(finished).toEqual({ a: range(10), b: range(10) });
  });

  it.each([
    ['text', { text: TEXT }],
    ['JSON', { text: JSON.stringify([TEXT]) }],
    ['bytes', { bytes: EVERY_BYTE.toString('base64') }],
  ])('is the same %s to Java when it is dead', async (_kind, body) => {
    const destination = uniqueName();
    const marks = { correlationId: 'c-1', type: 'Order', priority: 7 };
    await java.send(destination, { ...body, ...marks, properties: { name: NAME }, timeToLive: 600_000 });
    await startApplication({ url }, [
      bean('Refusing', { destination }, () => Promise.reject(new NonRetryableError('No.'))),
    ]);
    expect(await java.receive(`DLQ.${destination}`, "mdb_reason = 'non-retryable'")).toMatchObject({
      ...body,
      ...marks,
      expiration: 0,
      properties: { name: NAME, mdb_error: 'No.' },
    });
  });
});
