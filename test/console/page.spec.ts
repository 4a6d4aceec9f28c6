import { jest } from '@jest/globals';
import { hostname } from 'node:os';
import type { Page } from 'playwright-core';
import { range } from '../support/gate.js';
import { until } from '../support/until.js';
import { describeInChromium } from './browser.js';
import { closeShops, endlessReplay, startShop } from './fixture.js';

const ORDER_BEAN = '#endpoint=OrderBean';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const see = (page: Page, text: string) => page.getByText(text).first().waitFor();

jest.setTimeout(120_000);

describeInChromium("the console's page", (visit) => {
  afterEach(closeShops);

  it('shows why an order died, as text, and brings it back', async () => {
    const markup = '<script>document.title = "run"</script><img src=x>';
    const shop = await startShop({
      at: '/api/message-driven',
      configure: (nest) => nest.setGlobalPrefix('api'),
    });
    await shop.kill({ n: 1, product: markup });
    const { page, requests, complaints } = await visit(shop.url);
    await see(page, `Figures from ${hostname()}`);
    await page.getByRole('link', { name: 'OrderBean' }).click();

    const dead = page.getByRole('region', { name: 'Dead messages' });
    await dead.getByText(`NonRetryableError No price for ${markup}`).waitFor();
    expect(JSON.parse(await dead.locator('pre').innerText())).toEqual({ n: 1, product: markup });
    await dead.getByText('<b>rush</b>').waitFor();
    expect(await page.locator('main').locator('script, img, b').count()).toBe(0);
    expect(await page.title()).toBe('Message-driven console');
    expect(await page.locator('canvas').count()).toBe(2);

    const asked = (name: string) => requests.filter((url) => url.includes(`/api/${name}?`)).length;
    const polls = asked('overview');
    await until(() => asked('overview') >= polls + 3);
    expect(asked('dead-messages')).toBe(1);

    shop.faults.fixed = true;
    await button(page, 'Replay').click();
    await see(page, 'The last replay put back 1 message.');
    await see(page, 'No dead messages');
    await until(async () => (await shop.database.applied()).length > 0);
    expect(await shop.database.applied()).toEqual([1]);
    expect(requests.filter((url) => !url.startsWith(shop.url))).toEqual([]);
    expect(complaints).toEqual([]);
  });

  it('pauses, resizes and discards by keyboard on a narrow screen, and asks first', async () => {
    const { url, kill, dead, container } = await startShop({ platform: 'fastify' });
    await kill(...range(21).map((n) => ({ n, product: 'long'.repeat(100) })));
    const { page, complaints } = await visit(`${url}/${ORDER_BEAN}`);
    await page.setViewportSize({ width: 360, height: 720 });

    await button(page, 'Pause OrderBean').press('Enter');
    await button(page, 'Resume OrderBean').waitFor();
    expect(container.endpoint('OrderBean').state).toBe('paused');
    await page.keyboard.press('Enter');
    await until(() => container.endpoint('OrderBean').state === 'running');

    await page.getByLabel('Pool size').fill('3');
    await page.keyboard.press('Enter');
    await until(() => container.endpoint('OrderBean').pool.maxSize === 3);

    await button(page, 'Next').press('Enter');
    await see(page, '21 to 21');
    await button(page, 'Discard').press('Enter');
    await see(page, 'This deletes order-21');
    await page.keyboard.press('Enter');
    await page.locator('dialog').waitFor({ state: 'detached' });
    expect(await dead.list('OrderBean')).toHaveLength(21);

    await page.keyboard.press('Enter');
    await button(page, 'Discard for good').press('Enter');
    await page.getByLabel('Select this page').check();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
    await button(page, 'Discard 20 selected').press('Enter');
    await button(page, 'Discard for good').press('Enter');
    await see(page, 'No dead messages');
    expect(await dead.list('OrderBean')).toEqual([]);
    expect(complaints).toEqual([]);
  });

  it('shows the progress of a replay, also after a reload, and cancels it', async () => {
    const { url, kill, dead } = await startShop();
    await kill({ n: 1 });
    jest.spyOn(dead, 'replay').mockImplementation(endlessReplay);
    const { page } = await visit(url + ORDER_BEAN);
    await button(page, 'Replay all').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Replay all' }).click();
    await see(page, 'Replaying: 7 so far');
    await page.reload();
    await button(page, 'Cancel replay').click();
    await see(page, 'cancelled after 7 messages');
  });

  it('shows what is in doubt, and recovers it', async () => {
    const { url, container } = await startShop();
    const messages = [{ id: 'a', broker: 'default', destination: 'invoices' }];
    jest.spyOn(container, 'transactions').mockResolvedValue({ inDoubt: 1, overdue: 1, scheduled: 0 });
    jest.spyOn(container, 'recover').mockResolvedValue(1);
    jest
      .spyOn(container, 'inDoubt')
      .mockResolvedValue([{ id: 't', source: 'orders', since: new Date(), messages, error: 'No receipt' }]);
    const { page } = await visit(url);
    await see(page, '1 message to invoices');
    await see(page, 'No receipt');
    await button(page, 'Recover now').click();
    await see(page, 'Recovery sent 1 message.');
  });

  it('warns when several instances answer, and steers none by mistake', async () => {
    const { url, container, read } = await startShop();
    const { page } = await visit(url);
    await see(page, 'Live');
    const other = {
      ...(await read('overview')),
      instance: { id: 'b', host: 'pod-b', pid: 1, startedAt: new Date() },
    };
    await page.route('**/api/overview?*', (route) => route.fulfill({ json: { ...other, time: Date.now() } }));
    await see(page, 'Figures from pod-b');
    await button(page, 'Pause OrderBean').click();
    await see(page, 'Nothing was changed');
    expect(container.endpoint('OrderBean').state).toBe('running');
    expect(await page.getByRole('alert').count()).toBe(0);

    await page.unrouteAll();
    await see(page, 'Several instances answer');
  });

  it('offers no change when it is read-only, and says when its figures are stale', async () => {
    const { url, kill } = await startShop({ readOnly: true });
    await kill({ n: 1 });
    const { page } = await visit(url + ORDER_BEAN);
    await see(page, 'Read-only');
    await see(page, 'order-1');
    expect(await page.locator('button:not(.summary), input').allInnerTexts()).toEqual(['Refresh']);

    await page.context().clearCookies();
    await see(page, 'Access was refused');
    await closeShops();
    await see(page, 'The application does not answer.');
    await see(page, 'These figures are out of date');
  });
});
