import { DataSource } from 'typeorm';
import { bean, sink, startApplication } from '../support/application.js';
import { uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { describeWithJava } from './jms-peer.js';

// STOMP has only text for a header, so a copy of such a message would no longer match.
describeWithJava("a selector on Java's numeric property", (java, { url }) => {
  const selector = 'amount > 100';

  it.each([
    ['a short wait', 1],
    ['a wait in the log, which ends with a copy', 600],
  ])('still matches after %s', async (_wait, redeliveryInterval) => {
    const destination = uniqueName();
    const attempts: number[] = [];
    const flaky = bean('Flaky', { destination, selector, redeliveryInterval }, (_body, { attempt }) => {
      if (attempts.push(attempt) === 1) throw new Error('Not yet.');
    });
    await java.send(destination, { text: 'large', properties: { amount: 1000 } });
    const dataSource = await new DataSource({ type: 'sqljs' }).initialize();
    const application = await startApplication({ url, dataSource, application: 'interop' }, [flaky]);
    await until(() => attempts.length === 2);
    await application.close();
    await dataSource.destroy();
    expect(attempts).toEqual([1, 2]);
  });

  it('chooses for a topic subscription', async () => {
    const topic = `/topic/${uniqueName()}`;
    const inbox = sink(topic, { subscription: 'large', selector });
    const { container } = await startApplication({ url }, [inbox.provider]);
    await until(() => container.endpoints().every(({ state }) => state === 'running'));
    await java.send(topic, { text: 'small', properties: { amount: 20 } });
    await java.send(topic, { text: 'large', properties: { amount: 1000 } });
    expect((await inbox.take(1))[0].body).toBe('large');
  });
});
