import type { Broker } from '../../lib/broker/broker.js';
import { ConfigurationError } from '../../lib/common/errors.js';
import type { SubscriptionAddress } from '../../lib/message/address.js';
import { describeBrokers } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { connect, Inbox, listen, message, range, sendAll, topic } from './support/harness.js';

/** Joins a subscription as an endpoint does: with a feed that fills it, where the broker needs one. */
async function join(broker: Broker, address: SubscriptionAddress, selector?: string) {
  const inbox = await listen(broker, address, { selector, prefetch: 10 });
  if (!broker.traits!.needsFeed(address, selector)) return inbox;
  await new Promise((onState) =>
    broker.subscribe(
      { source: { kind: 'feed', of: address }, selector, prefetch: 100 },
      {
        onState,
        onDelivery: (each) =>
          void broker.send(message(address, String(each.body))).then(
            () => each.ack(),
            () => {},
          ),
      },
    ),
  );
  return inbox;
}

const shared = (name: string, subscription: string) =>
  ({ kind: 'subscription', name, subscription }) as const;

describeBrokers('a topic', ({ url, family }) => {
  it('reaches every listener, and keeps nothing for one that comes later', async () => {
    const [broker, news] = [await connect(url), topic()];
    await broker.send(message(news, 'missed'));
    const inboxes = [await listen(broker, news, { prefetch: 5 }), await listen(broker, news)];
    await sendAll(broker, news, range(50));
    for (const inbox of inboxes) expect(await inbox.upToSentinel(broker, news)).toEqual(range(50));
    expect(broker.traits!.canRequeue(news)).toBe(false);
  });

  describe.each(family === 'activemq' ? ['news', 'VirtualTopic.news'] : ['news'])(
    'named like %s',
    (prefix) => {
      it('gives each message to one member of each subscription', async () => {
        const [broker, news] = [await connect(url), topic(prefix)];
        const [billing, audit] = [shared(news.name, 'billing.eu'), shared(news.name, 'audit')];
        const members = [await join(broker, billing), await join(await connect(url), billing)];
        const auditor = await join(broker, audit);
        await sendAll(broker, news, range(200));
        await until(() => members.flatMap((member) => member.bodies).length >= 200);
        expect(members.flatMap((member) => member.bodies).sort()).toEqual(range(200).sort());
        expect(members.every((member) => member.bodies.length > 0)).toBe(true);

        expect(broker.traits!.canRequeue(billing)).toBe(true);
        await broker.send(message(billing, 'again'));
        await until(() => members.some((member) => member.bodies.includes('again')));
        expect(await auditor.upToSentinel(broker, news)).toEqual(range(200));
      });

      it('keeps messages for a subscription while all its members are down', async () => {
        const [first, second, news] = [await connect(url), await connect(url), topic(prefix)];
        await join(first, shared(news.name, 'billing'));
        await first.close();
        await sendAll(second, news, range(30));
        const inbox = await join(second, shared(news.name, 'billing'));
        expect(await inbox.upToSentinel(second, news)).toEqual(range(30));
      });

      const selects = family !== 'rabbitmq' && prefix === 'news';
      it(selects ? "applies a subscription's selector" : 'refuses a selector', async () => {
        const [broker, news] = [await connect(url), topic(prefix)];
        const address = shared(news.name, 'reds');
        const joining = join(broker, address, "colour = 'red'");
        if (!selects) return expect(joining).rejects.toThrow(ConfigurationError);
        const members = [await joining, await join(await connect(url), address, "colour = 'red'")];
        const send = (to: any, body: string, colour: string) =>
          broker.send(message(to, body, { headers: { colour } }));
        await Promise.all(range(450).map((index) => send(news, index, 'blue')));
        await Promise.all(range(40).map((index) => send(news, `red ${index}`, 'red')));
        await send(address, 'red again', 'red');
        await until(() => members.flatMap((member) => member.bodies).length >= 41);
        const expected = [...range(40), 'again'].map((index) => `red ${index}`);
        expect(members.flatMap((member) => member.bodies).sort()).toEqual(expected.sort());
        expect(members.every((member) => member.bodies.length > 0)).toBe(true);
      });
    },
  );

  if (family === 'activemq') {
    it('has one holder of a feed, and another takes over what it left', async () => {
      const [first, second, news] = [await connect(url), await connect(url), topic()];
      const feed = { kind: 'feed', of: shared(news.name, 'billing') } as const;
      const holder = await listen(first, feed, { ack: false });
      const deputy = new Inbox(second, feed);
      await until(() => deputy.state?.state === 'standby');
      await sendAll(second, news, range(3));
      (await holder.received(3))[1]!.ack();
      await first.close();
      expect(await deputy.upToSentinel(second, news)).toEqual(['0', '2']);
    });
  }
});
