import { Injectable, Module } from '@nestjs/common';
import { MessageDrivenPoolIndicator, MessageProducer } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { Gate, range } from '../support/gate.js';
import { describeBrokers, REAL_BROKERS, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

afterEach(closeApplications);

describeBrokers('the pool', ({ url }) => {
  let destination: string;
  beforeEach(() => void (destination = uniqueName()));

  it('bounds the handlers that run, reports saturation, and can be resized', async () => {
    const gate = new Gate();
    const application = await startApplication({ url }, [
      bean('Pooled', { destination, maxPoolSize: 2, maxWaitTime: 1 }, () => gate.pass()),
    ]);
    const { container, producer, nest } = application;
    const pool = () => container.endpoint('Pooled').pool;

    await Promise.all(range(10).map((n) => producer.send(destination, { n })));
    await until(() => pool().waiting === 8 && pool().saturated);
    expect(gate.arrived).toBe(2);
    expect(await nest.get(MessageDrivenPoolIndicator).isHealthy('pools')).toMatchObject({
      pools: {
        status: 'up',
        saturated: ['Pooled'],
        pools: { Pooled: { maxSize: 2, busy: 2, free: 0, connections: 1 } },
      },
    });

    await container.resize('Pooled', 5);
    expect(gate.arrived).toBe(5);
    const growing = container.resize('Pooled', 200);
    gate.open();
    await growing;
    expect(await application.settled('Pooled', 10)).toMatchObject({ completed: 10 });
    expect(container.endpoint('Pooled').window.prefetch).toBe(6400);
  });

  it('drains and unsubscribes for a pause, and loses no attempt', async () => {
    const gate = new Gate();
    const attempts: number[] = [];
    const application = await startApplication({ url }, [
      bean(
        'Paused',
        { destination, maxPoolSize: 2 },
        (_, { attempt }) => (attempts.push(attempt), gate.pass()),
      ),
    ]);
    const { container, producer } = application;
    await Promise.all(range(10).map((n) => producer.send(destination, { n })));
    await until(() => gate.arrived === 2);

    const pausing = container.pause('Paused');
    gate.open();
    await pausing;

    expect(container.endpoint('Paused')).toMatchObject({
      state: 'paused',
      pool: { connections: 0 },
      counts: { completed: 2 },
    });
    expect((await application.health()).status).toBe('up');
    await container.resume('Paused');
    await application.settled('Paused', 10);
    expect(attempts).toEqual(Array(10).fill(1));
  });

  it('finishes running handlers at shutdown, and leaves the others on the broker', async () => {
    const gate = new Gate();
    const first = await startApplication({ url }, [
      bean('Busy', { destination, maxPoolSize: 3 }, () => gate.pass()),
    ]);
    for (const n of range(10)) await first.producer.send(destination, { n });
    await until(() => first.container.endpoint('Busy').pool.waiting === 7);

    const closing = first.close();
    await until(() => first.container.endpoint('Busy').state === 'stopped');
    gate.open();
    await closing;

    const rest = sink(destination);
    const { producer } = await startApplication({ url }, [rest.provider]);
    await rest.take(7);
    await producer.send(destination, { n: 10 });
    await until(() => rest.bodies().some(({ n }) => n === 10));
    expect(
      rest
        .bodies()
        .map(({ n }) => n)
        .sort((a, b) => a - b),
    ).toEqual([3, 4, 5, 6, 7, 8, 9, 10]);
  });

  it('stops deliveries while it holds too many bytes', async () => {
    const gate = new Gate();
    const options = { destination, maxPoolSize: 4, maxHeldBytes: 1_000_000 };
    const application = await startApplication({ url }, [bean('Heavy', options, () => gate.pass())]);

    await Promise.all(range(40).map(() => application.producer.send(destination, Buffer.alloc(500_000))));
    await until(() => application.container.endpoint('Heavy').window.full);

    expect(application.container.endpoint('Heavy').window.held).toBeLessThan(5);
    gate.open();
    await application.settled('Heavy', 40);
  });
});

describeBrokers(
  'a broken connection',
  (server) => {
    let proxy: TcpProxy;
    beforeEach(async () => void (proxy = await TcpProxy.start(server.host, server.port)));
    afterEach(() => closeApplications().then(() => proxy.close()));

    it('lets the application start, shows in health, and mends by itself', async () => {
      const inbox = sink(uniqueName());
      proxy.refuse();
      const application = await startApplication({ url: proxy.reroute(server.url) }, [inbox.provider]);
      const [{ destination, state }] = application.container.endpoints();
      const sending = application.producer.send(destination, 'waited');

      expect(state).toBe('suspended');
      expect(await application.health()).toMatchObject({
        status: 'down',
        connections: { default: { state: 'down' } },
      });
      expect(JSON.stringify([await application.health(), application.lines])).not.toContain(server.passcode);
      proxy.refuse(false);
      await sending;

      expect((await inbox.take(1))[0].body).toBe('waited');
      expect((await application.health()).status).toBe('up');
    });

    it('is noticed when an idle broker goes silent', async () => {
      const inbox = sink(uniqueName());
      const application = await startApplication({ url: proxy.reroute(server.url), heartbeat: 1000 }, [
        inbox.provider,
      ]);

      proxy.stall();
      await until(async () => (await application.health()).status === 'down');
      proxy.cut();
      proxy.resume();
      await until(async () => (await application.health()).status === 'up');

      await application.producer.send(application.container.endpoints()[0].destination, 'again');
      expect((await inbox.take(1))[0].body).toBe('again');
    });

    it('keeps the order of a key whose handler is still running', async () => {
      const [destination, gate] = [uniqueName(), new Gate()];
      const runs: number[] = [];
      const application = await startApplication({ url: proxy.reroute(server.url) }, [
        bean('Ordered', { destination, orderKey: () => 'key' }, ({ n }) => (runs.push(n), gate.pass())),
      ]);
      const counts = () => application.container.endpoint('Ordered').counts;
      for (const n of [0, 1]) await application.producer.send(destination, { n });
      await until(() => counts().received === 2);

      proxy.cut();
      await until(() => counts().received === 4);
      expect(runs).toEqual([0]);
      gate.open();

      await application.settled('Ordered', 3);
      expect(runs).toEqual([0, 0, 1]);
    });

    it('stops the start for a wrong password, without quoting it', async () => {
      const start = startApplication({
        url: `stomp://${server.login}:not-this-one@${server.host}:${server.port}`,
      });

      await expect(start).rejects.toMatchObject({
        name: 'ConfigurationError',
        message: expect.not.stringContaining('not-this-one'),
      });
    });
  },
  REAL_BROKERS,
);

describe("the application's life", () => {
  it('consumes only after every bootstrap hook, and drains before any provider is destroyed', async () => {
    const steps: string[] = [];
    const gate = new Gate();
    @Injectable()
    class Cache {
      constructor(private readonly producer: MessageProducer) {}
      onModuleInit = () => this.producer.send('in', {});
      async onApplicationBootstrap() {
        for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
        steps.push('warm');
      }
      async onModuleDestroy() {
        steps.push('destroyed');
        await this.producer.send('goodbye', {});
        steps.push('sent');
      }
    }
    @Module({ providers: [Cache] })
    class CacheModule {}
    const handler = bean('Reader', { destination: 'in' }, async () => {
      steps.push('started');
      await gate.pass();
      steps.push('finished');
    });

    const application = await startApplication({ url: 'memory://' }, [handler], { imports: [CacheModule] });
    await until(() => gate.arrived);
    const closing = application.close();
    await until(() => application.container.endpoint('Reader').state === 'stopped');
    gate.open();
    await closing;

    expect(steps).toEqual(['warm', 'started', 'finished', 'destroyed', 'sent']);
  });

  it('lets a handler pause its own endpoint', async () => {
    const application = await startApplication({ url: 'memory://' }, [
      bean('Self', { destination: 'in' }, (_, context): Promise<void> =>
        context.outsideTransaction(() => application.container.pause('Self')),
      ),
    ]);

    await application.producer.send('in', {});

    await application.settled('Self', 1);
    expect(application.container.endpoint('Self').state).toBe('paused');
  });

  it('names the fix for an unknown endpoint or a bad size', async () => {
    const { container } = await startApplication({ url: 'memory://' }, [
      bean('Orders', { destination: 'in' }),
    ]);

    await expect(container.pause('Order')).rejects.toThrow('Did you mean "Orders"?');
    await expect(container.resize('Orders', 0)).rejects.toThrow(/"Orders".*whole number/);
  });
});
