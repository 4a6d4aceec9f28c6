import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { bury, deadMessagesOf, patient, putOn, takeAll } from './fixture.js';

afterEach(closeApplications);

describeBrokers('dead messages', ({ url }) => {
  async function start(...parts: { provider: any }[]) {
    const providers = parts.map(({ provider }) => provider);
    const application = await startApplication({ url }, providers);
    return { application, ...deadMessagesOf(application) };
  }

  it('lists why a message died, and replays it as it was with fresh attempts', async () => {
    const queue = uniqueName('dead');
    const seen: unknown[] = [];
    const options = { destination: queue, redeliveryAttempts: 1, redeliveryInterval: 0 };
    const provider = bean('Orders', options, (body, { id, attempt, headers }) => {
      seen.push([body, id, attempt, headers.traceparent, headers.mdb_reason]);
      if (seen.length < 4) throw new TypeError('No such customer');
    });
    const { application, messages } = await start({ provider });
    expect(await messages.list('Orders')).toEqual([]);
    const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
    await application.producer.send(queue, { name: 'Zoë' }, { headers: { traceparent } });
    await application.settled('Orders', 1);

    const [{ id }] = application.dead;
    const listed = await messages.list('Orders');
    expect(listed).toMatchObject([
      { id, reason: 'attempts-exhausted', error: 'No such customer', errorType: 'TypeError', attempts: 2 },
    ]);
    expect(listed[0]).toMatchObject({
      destination: queue,
      headers: { traceparent },
      body: { name: 'Zoë' },
    });
    expect(listed[0].raw.toString()).toBe('{"name":"Zoë"}');
    expect(listed[0].failedAt.toISOString()).toBe(listed[0].headers.mdb_failed_at);

    expect(await messages.replay('Orders')).toBe(1);
    await application.settled('Orders', 2);
    expect(seen).toEqual([1, 2, 1, 2].map((n) => [{ name: 'Zoë' }, id, n, traceparent, undefined]));
    expect(await messages.list('Orders')).toEqual([]);
  });

  it('leaves the same messages in the same order after 30 listings, whole or partial', async () => {
    const orders = patient('Orders');
    const { application, messages } = await start(orders);
    await orders.kill(application, 6);
    const first = await messages.list('Orders');
    expect(first).toHaveLength(6);
    for (const round of range(30)) {
      const limit = round % 4 === 3 ? 50 : 2;
      expect(await messages.list('Orders', { limit })).toEqual(first.slice(0, limit));
    }
    expect(await Promise.all([messages.list('Orders'), messages.list('Orders')])).toEqual([first, first]);
  }, 120_000);

  it('pages through a backlog behind that of another endpoint, and touches only its own', async () => {
    const deadMessageDestination = uniqueName('shared');
    const [orders, refunds] = ["O'Orders", 'Refunds'].map((name) =>
      patient(name, { deadMessageDestination }),
    );
    const { application, messages, ids } = await start(orders, refunds);
    await Promise.all(range(250).map((n) => application.producer.send(deadMessageDestination, { n })));
    const refundIds = await refunds.kill(application, 250);
    const orderIds = await orders.kill(application, 650);

    expect(await ids("O'Orders")).toEqual(orderIds.slice(0, 50));
    expect(await ids("O'Orders", { offset: 600, limit: 100 })).toEqual(orderIds.slice(600));
    expect(await messages.discard("O'Orders", [orderIds[649], refundIds[0], 'unknown'])).toBe(1);
    orders.broken = false;
    expect(await messages.replay("O'Orders", [orderIds[640], refundIds[1]])).toBe(1);
    expect(await messages.replay("O'Orders")).toBe(648);
    await until(() => orders.handled.length === 649);
    expect(await ids("O'Orders")).toEqual([]);
    expect(await ids('Refunds', { limit: 1000 })).toEqual(refundIds);

    const rest = sink(deadMessageDestination);
    await start(rest);
    const foreign = (await rest.take(500)).filter(({ headers }) => !headers.mdb_endpoint);
    expect(foreign.map(({ body }) => body.n)).toEqual(range(250));
  }, 180_000);

  it('ends a replay whose messages all die again', async () => {
    const orders = patient('Orders', { maxPoolSize: 16 });
    const { application, messages, ids } = await start(orders);
    const all = await orders.kill(application, 300);
    const progress: number[] = [];
    expect(await messages.replay('Orders', undefined, { onProgress: (n) => progress.push(n) })).toBe(300);
    expect(progress).toEqual(all.map((_, index) => index + 1));
    await application.settled('Orders', 600);
    expect((await ids('Orders', { limit: 1000 })).sort()).toEqual(all.sort());
  }, 120_000);

  it('stops a cancelled replay, and keeps the rest in order', async () => {
    const orders = patient('Orders', { maxPoolSize: 16 });
    orders.broken = false;
    const { application, messages, ids } = await start(orders);
    const all = await bury(application, 'Orders', 2500);
    expect(await ids('Orders', { offset: 2490 })).toEqual(all.slice(2490));
    expect(await messages.replay('Orders', undefined, { signal: AbortSignal.abort() })).toBe(0);

    const cancel = new AbortController();
    const options = { signal: cancel.signal, onProgress: () => cancel.abort() };
    const replayed = await messages.replay('Orders', undefined, options);
    expect(replayed).toBeLessThan(all.length);
    await application.settled('Orders', replayed);
    expect(orders.handled.map(({ id }) => id).sort()).toEqual(all.slice(0, replayed).sort());
    expect(await ids('Orders', { limit: 1000 })).toEqual(all.slice(replayed, replayed + 1000));
  }, 120_000);

  it('clears away the marker of a process that crashed, and leaves none of its own', async () => {
    const orders = patient('Orders');
    const { application, ids } = await start(orders);
    await putOn(application, orders.deadQueue, { mdb_marker: 'crashed/1' });
    const all = await orders.kill(application, 2);
    expect(await ids('Orders')).toEqual(all);
    expect((await takeAll(application, orders.deadQueue)).map(({ mdb_id }) => mdb_id)).toEqual(all);
  });

  it('replays to one subscription of a topic', async () => {
    const destination = `/topic/${uniqueName('news')}`;
    const [ours, theirs] = ['Ours', 'Theirs'].map((name) =>
      patient(name, { destination, subscription: uniqueName(name) }),
    );
    theirs.broken = false;
    const { application, messages } = await start(ours, theirs);
    const [id] = await ours.kill(application, 1);
    ours.broken = false;
    expect(await messages.replay('Ours')).toBe(1);
    await application.producer.send(destination, {}, { id: 'last' });
    await until(() => [ours, theirs].every(({ handled }) => handled.length >= 2));
    for (const { handled } of [ours, theirs]) expect(handled.map((each) => each.id)).toEqual([id, 'last']);
  });

  it('shows no marker to an endpoint that consumes the dead queue', async () => {
    const orders = patient('Orders');
    const watcher = sink(orders.deadQueue);
    const { application, ids } = await start(orders, watcher);
    for (let round = 0; round < 3; round++) expect(await ids('Orders')).toEqual([]);
    const [id] = await orders.kill(application, 1);
    expect((await watcher.take(1)).map((each) => each.id)).toEqual([id]);
  });
});
