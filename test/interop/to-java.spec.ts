import type { SendOptions } from '../../lib/index.js';
import { startApplication } from '../support/application.js';
import { uniqueName } from '../support/servers/index.js';
import { describeWithJava } from './jms-peer.js';
import { EVERY_BYTE, LONG_TEXT, NAME, TEXT } from './samples.js';

describeWithJava('a message to Java', (java, { url }) => {
  async function send(...messages: [body: unknown, options?: SendOptions][]): Promise<string> {
    const queue = uniqueName();
    const { producer } = await startApplication({ url });
    for (const [body, options] of messages) await producer.send(queue, body, options);
    return queue;
  }

  it.each([
    ['a string as a TextMessage', TEXT, { text: TEXT }],
    ['a long string as a TextMessage', LONG_TEXT, { text: LONG_TEXT }],
    ['a Buffer as a BytesMessage', EVERY_BYTE, { bytes: EVERY_BYTE.toString('base64') }],
  ])('carries %s', async (_kind, body, message) => {
    expect(await java.receive(await send([body]))).toMatchObject({ ...message, persistent: true });
  });

  it('carries an object as a TextMessage of JSON', async () => {
    const { text } = await java.receive(await send([{ name: TEXT }]));
    expect(JSON.parse(text!)).toEqual({ name: TEXT });
  });

  it('has its headers as properties, and its options as JMS headers', async () => {
    const headers = { name: NAME, path: 'C:\\new\nline', count: 7, JMSXGroupID: 'customer-1' };
    const marks = { correlationId: 'ID:order-7', type: 'Order', priority: 8 };
    const earliest = Date.now() + 600_000;
    const message = await java.receive(await send(['x', { headers, ...marks, timeToLive: 600_000 }]));
    expect(message).toMatchObject({ ...marks, properties: { ...headers, count: '7' } });
    expect(message.expiration).toBeGreaterThanOrEqual(earliest);
    expect(message.expiration).toBeLessThanOrEqual(Date.now() + 600_000);
  });

  it.each([
    ["city = 'Łódź'", { headers: { city: 'Łódź' } }],
    ["JMSCorrelationID = 'c-1'", { correlationId: 'c-1' }],
    ['JMSPriority < 2', { priority: 1 }],
    ["mdb_id = 'order-7'", { id: 'order-7' }],
    ['convert_string_expressions:amount > 100', { headers: { amount: 1000 } }],
  ])('is chosen by the selector %s', async (selector, options) => {
    const queue = await send(['other', { headers: { amount: 20 } }], ['chosen', options]);
    expect((await java.receive(queue, selector)).text).toBe('chosen');
  });
});
