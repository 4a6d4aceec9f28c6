import { LIMITS } from '../../lib/index.js';
import { closeApplications, startApplication } from '../support/application.js';
import { until } from '../support/until.js';
import { bury, deadMessagesOf, patient } from './fixture.js';

afterEach(closeApplications);

async function start(options: Parameters<typeof patient>[1] = {}) {
  const orders = patient('Orders', options);
  const application = await startApplication({ url: 'memory://' }, [orders.provider]);
  return { orders, application, ...deadMessagesOf(application) };
}

describe('dead messages', () => {
  it('go by the id that the dead event gave, whether or not messageId had one', async () => {
    const { orders, application, messages, ids } = await start({ messageId: (body) => body.order });
    await application.producer.send(orders.destination, { order: 7 });
    await application.producer.send(orders.destination, {});
    await application.producer.send(orders.destination, Buffer.from('{'), {
      contentType: 'application/json',
    });
    await application.settled('Orders', 3);

    const listed = await messages.list('Orders');
    const seen = application.dead.map(({ id, reason }) => [reason, id]).sort();
    expect(listed.map(({ id, reason }) => [reason, id]).sort()).toEqual(seen);
    expect(listed.find(({ reason }) => reason === 'undecodable')!.body).toEqual(Buffer.from('{'));
    orders.broken = false;
    expect(await messages.replay('Orders', ['7'])).toBe(1);
    expect((await until(() => orders.handled[0])).id).toBe('7');
    expect(await ids('Orders')).toHaveLength(2);
  });

  it('are replayed only by id if they are ambiguous', async () => {
    const { application, messages } = await start();
    const ids = await bury(application, 'Orders', 1, { mdb_reason: 'ambiguous' });
    expect(await messages.replay('Orders')).toBe(0);
    expect(await messages.replay('Orders', [])).toBe(0);
    expect(await messages.replay('Orders', ids)).toBe(1);
  });

  it('pass a selector that their copies no longer match', async () => {
    const { orders, application, messages } = await start({ selector: "region = 'EU'" });
    orders.broken = false;
    await bury(application, 'Orders', 1);
    await messages.replay('Orders');
    expect((await until(() => orders.handled[0])).body).toEqual({ n: 0 });
  });

  it('of a broadcast can be listed and discarded, but not replayed', async () => {
    const { orders, application, messages, ids } = await start({
      destination: '/topic/news',
      broadcast: true,
    });
    const all = await orders.kill(application, 1);
    await expect(messages.replay('Orders')).rejects.toThrow(/"Orders".*reach others.*"subscription"/);
    expect(await ids('Orders')).toEqual(all);
    expect(await messages.discard('Orders', all)).toBe(1);
  });

  it('leave out the bodies that a page has no room for', async () => {
    const { orders, application, messages } = await start();
    const body = Buffer.alloc(LIMITS.deadPageBytes * 0.75);
    for (const each of [body, body, Buffer.from('small')])
      await application.producer.send(orders.destination, each);
    await application.settled('Orders', 3);
    const sizes = (await messages.list('Orders')).map(({ raw, bodyOmitted }) => bodyOmitted ?? raw.length);
    expect(sizes).toEqual([body.length, true, 5]);
    expect((await messages.list('Orders', { offset: 1, limit: 1 }))[0].raw.length).toBe(body.length);
  });

  it('are not replayed twice when onProgress throws', async () => {
    const { orders, application, messages, ids } = await start();
    await bury(application, 'Orders', 1);
    orders.broken = false;
    const onProgress = () => JSON.parse('{');
    await expect(messages.replay('Orders', undefined, { onProgress })).rejects.toThrow(/JSON/);
    expect(await ids('Orders')).toEqual([]);
  });

  it('refuse bad arguments', async () => {
    const { messages } = await start();
    await expect(messages.list('Order')).rejects.toThrow(/no endpoint "Order".*Orders/);
    await expect(messages.list('Orders', { limit: 1001 })).rejects.toThrow(/limit of 1001.*1 to 1000/);
    await expect(messages.list('Orders', { offset: -1 })).rejects.toThrow(/offset of -1/);
    await expect(messages.discard('Orders', undefined as never)).rejects.toThrow(/array of their ids/);
    await expect(messages.replay('Orders', 'id' as never)).rejects.toThrow(/array of their ids/);
  });
});
