import { BrokerUnavailableError, ConfigurationError, SendRefusedError } from '../../lib/common/errors.js';
import { describeBrokers, REAL_BROKERS } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { connect, drain, listen, message, proxyTo, queue, range, sendAll, topic } from './support/harness.js';

describeBrokers(
  'under faults, a broker',
  (server) => {
    const { url } = server;

    it('stops the start for a wrong password, which it never shows', async () => {
      const failure = await connect(url, { passcode: 'wrong\\guess' }).catch((error) => error);
      expect(failure).toBeInstanceOf(ConfigurationError);
      expect(failure.message).toMatch(/Check the login/);
      expect(failure.stack).not.toMatch(/guess|sesame/);
    });

    it('starts while it is down, and sends once it is up', async () => {
      const [proxy, to] = [await proxyTo(server), queue()];
      proxy.refuse();
      const broker = await connect(proxy.reroute(url));
      expect(broker.status()).toMatchObject({ state: 'down', url: `stomp://127.0.0.1:${proxy.port}` });
      const sent = broker.send(message(to, 'waited'));
      proxy.refuse(false);
      await sent;
      expect(broker.status()).toMatchObject({
        state: 'connected',
        server: expect.stringMatching(/MQ.*\/[\d.]+$/),
      });
      expect(await drain(broker, to)).toEqual(['waited']);
    });

    it('fails over to the next address', async () => {
      const [first, second, to] = [await proxyTo(server), await proxyTo(server), queue()];
      const broker = await connect(`failover:(${first.reroute(url)},${second.reroute(url)})?randomize=false`);
      const inbox = await listen(broker, to);
      first.refuse();
      first.cut();
      expect(await inbox.upToSentinel(broker, to)).toEqual([]);
      expect(broker.status().url).toContain(String(second.port));
    });

    it('refuses the forbidden messages, and delivers each of the others once and in order', async () => {
      const [broker, to] = [await connect(url), queue()];
      const forbidden = [queue('forbidden'), topic('forbidden')];
      const results = await Promise.allSettled(
        range(600).map((body, index) =>
          broker.send(message(index % 3 === 1 ? forbidden[index % 2]! : to, body)),
        ),
      );
      const refused = range(600).filter((_, index) => results[index]!.status === 'rejected');
      expect(refused).toEqual(range(600).filter((_, index) => index % 3 === 1));
      for (const index of refused)
        expect((results[Number(index)] as any).reason).toBeInstanceOf(SendRefusedError);
      expect(await drain(broker, to)).toEqual(range(600).filter((body) => !refused.includes(body)));
      expect(broker.changes.map(({ state }) => state)).toEqual(['connected']);
    });

    it('finds the one bad message among others for the same queue', async () => {
      const [broker, to] = [await connect(url), queue()];
      await broker.send(message(to, 'first'));
      const headers = {
        activemq: { long: 'x'.repeat(20_000) },
        artemis: { priority: '200' },
        rabbitmq: { timestamp: 'noon' },
      }[server.family as string] as Record<string, string> | undefined;
      const results = await Promise.allSettled(
        range(21).map((body) => broker.send(message(to, body, body === '10' ? { headers } : {}))),
      );
      expect(range(21).filter((_, index) => results[index]!.status === 'rejected')).toEqual(['10']);
      expect(new Set(await drain(broker, to))).toEqual(
        new Set(['first', ...range(21).filter((body) => body !== '10')]),
      );
    });

    it.each([
      ['comes back', false],
      ['stays away', true],
    ])('settles 10,000 sends that were pending at a cut, when it %s', async (_, staysAway) => {
      const [proxy, to] = [await proxyTo(server), queue()];
      const broker = await connect(proxy.reroute(url));
      const cut = proxy.cutOn('\n\n3500\0', { deliver: true }).then(() => proxy.refuse(staysAway));
      const settling = Promise.allSettled(range(10_000).map((body) => broker.send(message(to, body))));
      await cut;
      if (staysAway) await broker.close();
      const results = await settling;

      const resolved = range(10_000).filter((_, index) => results[index]!.status === 'fulfilled');
      const rejected = results.filter((result) => result.status === 'rejected');
      expect(resolved.length).toBeGreaterThan(2000);
      expect(rejected.length > 0).toBe(staysAway);
      expect(rejected.every(({ reason }) => reason instanceof BrokerUnavailableError)).toBe(true);
      const onBroker = new Set(await drain(await connect(url), to));
      expect(resolved.filter((body) => !onBroker.has(body))).toEqual([]);
    });

    it('takes no acknowledgement for a delivery of a lost connection', async () => {
      const [proxy, direct, to] = [await proxyTo(server), await connect(url), queue()];
      await sendAll(direct, to, range(3));
      const inbox = await listen(await connect(proxy.reroute(url)), to, { ack: false });
      const stale = [...(await inbox.received(3))];
      proxy.cut();
      const again = (await inbox.received(6)).slice(3);
      stale.forEach((delivery) => delivery.ack());
      await inbox.close();
      expect(again.every((delivery) => delivery.redelivered)).toBe(true);
      expect(inbox.states.map(({ state }) => state)).toEqual(['active', 'down', 'active']);
      expect((await drain(direct, to)).sort()).toEqual(range(3));
    });

    it('is seen to be down when it goes silent, and is used again when it answers', async () => {
      const [proxy, to] = [await proxyTo(server), queue()];
      const broker = await connect(proxy.reroute(url), { heartbeat: 500 });
      const inbox = await listen(broker, to);
      proxy.stall();
      await until(() => broker.status().state === 'down' && inbox.state.state === 'down');
      expect(broker.status().error).toMatch(/no heart-beat/);
      proxy.resume();
      await until(() => inbox.state.state === 'active');
      expect(await inbox.upToSentinel(broker, to)).toEqual([]);
    });
  },
  REAL_BROKERS,
);
