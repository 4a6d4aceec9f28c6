import { NonRetryableError } from '../../lib/index.js';
import { bean, sink, startApplication } from '../support/application.js';
import { uniqueName } from '../support/servers/index.js';
import { describeWithJava } from './jms-peer.js';
import { TEXT } from './samples.js';

describeWithJava('an emoji', (java, { url }) => {
  it('stays in an id that the broker has stored as a Java property', async () => {
    const [first, second] = [uniqueName(), uniqueName()];
    const inbox = sink(second);
    const { producer } = await startApplication({ url }, [inbox.provider]);
    await producer.send(first, 'x', { id: 'order-😀' });
    // OpenWire and the store write properties alike, so the trip through Java stands for a restart.
    const { properties = {} } = await java.receive(first);
    const ours = Object.entries(properties).filter(([name]) => name.startsWith('mdb_'));
    await java.send(second, { text: 'x', properties: Object.fromEntries(ours) });
    expect((await inbox.take(1))[0].id).toBe('order-😀');
  });

  it('reaches Java in the dead copy of our own message', async () => {
    const destination = uniqueName();
    const refusing = bean('Refusing', { destination }, () => Promise.reject(new NonRetryableError('No.')));
    const { producer } = await startApplication({ url }, [refusing]);
    await producer.send(destination, TEXT);
    expect((await java.receive(`DLQ.${destination}`)).text).toBe(TEXT);
  });
});
