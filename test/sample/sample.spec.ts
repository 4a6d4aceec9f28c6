import { until } from '../support/until.js';
import { type Sample, startSample } from './start-sample.js';

describe('npm start, with no server', () => {
  let sample: Sample;
  beforeAll(async () => void (sample = await startSample()), 200_000);
  afterAll(() => sample?.stop());

  it('listens on loopback only', () => {
    expect(new URL(sample.url).hostname).toBe('127.0.0.1');
  });

  it.each([
    ['an order handled', /Order seed-\w+-1 handled/],
    ['one redelivered', /Order seed-\w+-3 paid on attempt 2/],
    ['one dead', /dead message seed-\w+-4 to "orders\.dead".*amount/],
    ['a topic subscription', /Receipt for order seed-\w+-1: 12\.50/],
    ['a batch', /Added a batch of \d to the sales of coffee/],
  ])('logs %s', async (_, line) => {
    await expect(sample.logged(line)).resolves.toBeTruthy();
  });

  it('answers its health check with the pools', async () => {
    expect(await sample.call('/health')).toMatchObject({
      status: 200,
      body: { info: { messaging: { status: 'up' }, pools: { pools: { OrderBean: { maxSize: 8 } } } } },
    });
  });

  it('invoices an order that is posted from loopback', async () => {
    const { status, body } = await sample.call('/orders', { product: 'Crème brûlée', amount: 4.35 });
    expect(status).toBe(202);
    const isPaid = ({ orderId, paid }) => orderId === body.id && paid;
    const invoice = await until(async () => (await sample.call('/invoices')).body.latest.find(isPaid));
    expect(invoice).toMatchObject({ product: 'crème brûlée', cents: 435 });
  });

  it('refuses a request that holds no single order', async () => {
    expect((await sample.call('/orders', [])).status).toBe(400);
    expect((await fetch(`${sample.url}/orders`, { method: 'POST', body: 'amount=1' })).status).toBe(400);
  });

  it('opens its console only to the printed link', async () => {
    const [link] = await sample.logged(/http\S+\/console\?token=\S+/);
    const [cookie] = (await fetch(link)).headers.get('set-cookie')!.split(';');
    const api = `${sample.url}/console/api/overview`;
    expect((await fetch(api, { headers: { cookie } })).status).toBe(200);
    expect((await fetch(api)).status).toBe(403);
    expect((await fetch(`${link}x`)).status).toBe(403);
  });

  it('stops its endpoints on Ctrl-C', async () => {
    await sample.stop();
    await expect(sample.logged(/"OrderBean" on "orders" is stopped/)).resolves.toBeTruthy();
  });
});
