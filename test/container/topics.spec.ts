import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { closeDatabases, freshDatabase } from '../support/database.js';
import { range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

afterEach(() => closeApplications().then(closeDatabases));

describeBrokers('topics', ({ url, family }) => {
  describe.each(family === 'activemq' ? ['', 'VirtualTopic.'] : [''])('named %s*', (prefix) => {
    let destination: string;
    let subscription: string;
    beforeEach(
      () => void ([destination, subscription] = [`/topic/${prefix}${uniqueName()}`, uniqueName('sub')]),
    );

    it('has one instance handle each message, also those published while all were down', async () => {
      await (await startApplication({ url }, [sink(destination, { subscription }).provider])).close();
      const { producer } = await startApplication({ url });
      await producer.send(destination, -1);

      const sinks = [sink(destination, { subscription }), sink(destination, { subscription })];
      for (const { provider } of sinks) await startApplication({ url }, [provider]);
      for (const n of range(60)) await producer.send(destination, n);
      const all = () => sinks.flatMap((each) => each.bodies()).sort((a, b) => a - b);
      await until(() => all().length >= 61);

      expect(all()).toEqual([-1, ...range(60)]);
      for (const { received } of sinks) expect(received.length).toBeGreaterThan(5);
    });

    it("keeps one subscription's redeliveries and dead messages from another", async () => {
      const { settings } = await freshDatabase();
      const other = sink(destination, { subscription: `${subscription}-other`, transactional: true });
      const dead = sink(`DLQ.${subscription}`);
      const options = { destination, subscription, redeliveryAttempts: 1, redeliveryInterval: 500 };
      const application = await startApplication({ url, ...settings }, [
        other.provider,
        dead.provider,
        bean('Failing', options, () => Promise.reject(new Error('no'))),
      ]);

      await application.producer.send(destination, 'first');
      expect((await dead.take(1))[0].headers).toMatchObject({
        mdb_attempts: '2',
        mdb_destination: destination,
      });
      await application.producer.send(destination, 'last');
      await other.take(2);

      expect(other.bodies()).toEqual(['first', 'last']);
      expect(application.container.endpoints()[0].counts.received).toBe(2);
    });

    it('broadcasts to every running instance, although they share a database', async () => {
      const { settings } = await freshDatabase();
      const sinks = ['A', 'B'].map((name) =>
        sink(destination, { name, broadcast: true, transactional: true }),
      );
      const { producer } = await startApplication(
        { url, ...settings },
        sinks.map(({ provider }) => provider),
      );

      await producer.send(destination, 'news');

      for (const { take } of sinks) expect((await take(1))[0].body).toBe('news');
    });

    it('applies a selector, or refuses it at the start', async () => {
      const inbox = sink(destination, { subscription, selector: "region = 'eu'" });
      const start = startApplication({ url }, [inbox.provider]);
      if (family === 'rabbitmq' || prefix) return expect(start).rejects.toThrow(/Endpoint.*selector/s);

      const { producer } = await start;
      for (const region of ['us', 'eu']) await producer.send(destination, region, { headers: { region } });

      expect((await inbox.take(1))[0].body).toBe('eu');
    });
  });
});

describeBrokers(
  'several brokers',
  (server) => {
    it.each([true, false])('hold up only their own messages (data source: %s)', async (withDatabase) => {
      const proxy = await TcpProxy.start(server.host, server.port);
      const destination = uniqueName();
      const [near, far] = [sink('near'), sink(destination)];
      await startApplication({ url: server.url }, [far.provider]);
      const settings = withDatabase ? (await freshDatabase()).settings : {};
      const brokers = { far: { url: proxy.reroute(server.url), sendTimeout: 1000 } };
      proxy.refuse();
      const application = await startApplication({ url: 'memory://', brokers, ...settings }, [
        near.provider,
        bean('Bridge', { destination: 'in', redeliveryAttempts: 0, maxPoolSize: 1 }, (to, _, producer) =>
          to === 'far' ? producer.send(destination, to, { broker: 'far' }) : producer.send('near', to),
        ),
      ]);

      for (const to of ['far', 'near']) await application.producer.send('in', to);
      await near.take(1);
      expect(await application.health()).toMatchObject({
        status: 'down',
        connections: { default: { state: 'connected' }, far: { state: 'down' } },
      });
      expect(await application.container.inDoubt()).toHaveLength(withDatabase ? 1 : 0);
      proxy.refuse(false);

      expect((await far.take(1))[0].body).toBe('far');
      expect(await application.settled('Bridge', 2)).toMatchObject({ completed: 2, dead: 0 });
      await until(async () => (await application.container.inDoubt()).length === 0);
      await application.close();
      await proxy.close();
    });
  },
  ['activemq', 'artemis', 'rabbitmq'],
);
