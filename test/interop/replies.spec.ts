import { bean, startApplication } from '../support/application.js';
import { uniqueName } from '../support/servers/index.js';
import { describeWithJava } from './jms-peer.js';
import { TEXT } from './samples.js';

describeWithJava('request and reply with Java', (java, { url, family }) => {
  async function startGreeter(): Promise<string> {
    const destination = uniqueName();
    await startApplication({ url }, [bean('Greeter', { destination }, (name) => ({ hello: name }))]);
    return destination;
  }

  it("answers on a requester's temporary queue, with its correlation id", async () => {
    const { reply } = await java.request(await startGreeter(), { text: TEXT, correlationId: 'c-1' });
    expect([JSON.parse(reply.text!), reply.correlationId]).toEqual([{ hello: TEXT }, 'c-1']);
  });

  it('answers a requester that set no correlation id', async () => {
    const { sent, reply } = await java.request(await startGreeter(), { text: TEXT });
    expect(JSON.parse(reply.text!)).toEqual({ hello: TEXT });
    // Artemis doesn't tell STOMP a JMS message id.
    if (family === 'activemq') expect(reply.correlationId).toBe(sent.messageId);
  });

  it('gets each answer of a Java replier to its caller', async () => {
    const queue = uniqueName();
    await java.reply(queue);
    const { producer } = await startApplication({ url });
    const texts = [TEXT, 'two', 'three'];
    const replies = await Promise.all(texts.map((text) => producer.request(queue, text)));
    expect(replies).toEqual(texts.map((text) => text.toUpperCase()));
  });
});
