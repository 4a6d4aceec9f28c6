import { jest } from '@jest/globals';
import {
  type INestApplication,
  Inject,
  Injectable,
  Scope,
  ValidationPipe,
  VersioningType,
} from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { hostname } from 'node:os';
import { map } from 'rxjs';
import { LIMITS } from '../../lib/common/limits.js';
import { MessageDrivenConsoleModule } from '../../lib/console/index.js';
import { until } from '../support/until.js';
import { closeShops, COOKIE, endlessReplay, startShop } from './fixture.js';

const endpoint = 'OrderBean';
const CHANGES = ['pause', 'resume', 'resize', 'recover', 'replay', 'cancel-replay', 'discard'];
const READS = ['', '/', '/console.js', '/console.css', '/icon.svg'].concat(
  ['overview', 'transactions', `dead-messages?endpoint=${endpoint}`].map((name) => `/api/${name}`),
);

const statuses = async (responses: Promise<Response>[]) =>
  (await Promise.all(responses)).map(({ status }) => status);
const answer = async (response: Promise<Response>) => [
  (await response).status,
  await (await response).json(),
];

function usualGlobals(nest: INestApplication) {
  nest.setGlobalPrefix('api');
  nest.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
  nest.useGlobalPipes(new ValidationPipe({ whitelist: true, forbidNonWhitelisted: true, transform: true }));
  nest.useGlobalInterceptors({ intercept: (_, next) => next.handle().pipe(map((data) => ({ data }))) });
}

afterEach(closeShops);

describe('forRoot', () => {
  it.each([undefined, {}, { guard: [] }, { guard: {} }, { guard: class {} }, { guard: () => true }])(
    'refuses %p, which has no guard',
    (options: any) => expect(() => MessageDrivenConsoleModule.forRoot(options)).toThrow(/"guard" must be/),
  );

  it.each([{ path: '/' }, { path: 'a/:b' }, { path: '../a' }, { readOnly: 'false' }, { readonly: true }])(
    'refuses %p',
    (options: any) =>
      expect(() =>
        MessageDrivenConsoleModule.forRoot({ guard: { canActivate: () => true }, ...options }),
      ).toThrow(Object.keys(options)[0]),
  );
});

describe.each(['express', 'fastify'] as const)('the console on %s', (platform) => {
  it('refuses every route without the consent of the guard', async () => {
    const { get, post } = await startShop({ platform });
    const stranger = { cookie: 'pass=wrong' };
    expect(await statuses(READS.map((path) => get(path)))).toEqual(READS.map(() => 200));
    expect(await statuses(READS.map((path) => get(path, stranger)))).toEqual(READS.map(() => 403));
    expect(await statuses(CHANGES.map((name) => post(name, { endpoint }, stranger)))).toEqual(
      CHANGES.map(() => 403),
    );
  });

  it('asks each of several guards, a request-scoped one too', async () => {
    @Injectable({ scope: Scope.REQUEST })
    class RoleGuard {
      constructor(@Inject(REQUEST) private readonly request) {}

      canActivate() {
        return this.request.headers.role === 'operator';
      }
    }
    const { get } = await startShop({ platform, guard: [{ canActivate: () => true }, RoleGuard] });
    expect(await statuses([get('/', { role: 'operator' }), get('/')])).toEqual([200, 403]);
  });

  it('keeps the guards and modes of two consoles apart', async () => {
    const viewer = MessageDrivenConsoleModule.forRoot({
      guard: { canActivate: () => true },
      path: 'view',
      readOnly: true,
    });
    const { origin, url, post } = await startShop({ platform, more: { imports: [viewer] } });
    expect(await statuses([fetch(`${origin}/view`), fetch(url), post('pause', { endpoint })])).toEqual([
      200, 403, 200,
    ]);
  });

  it("works under an application's prefix, versioning, pipe and interceptor, with or without a slash", async () => {
    const shop = await startShop({
      platform,
      path: '/ops/queues/',
      at: '/api/ops/queues',
      configure: usualGlobals,
    });
    for (const suffix of ['', '/', '?next=/', '/?a=b']) {
      const page = await shop.get(suffix);
      expect(page.headers.get('content-type')).toBe('text/html; charset=utf-8');
      expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
      const links = [...(await page.text()).matchAll(/(?:src|href)="(.*?)"/g)];
      expect(links.map(([, link]) => new URL(link, page.url).href)).toEqual(
        ['icon.svg', 'console.css', 'console.js'].map((name) => `${shop.url}/${name}`),
      );
    }
    expect(await (await shop.get('/console.js')).text()).toMatch(
      /^\/\*! preact[^]*\/\*! uplot[^]*Leon Sorokin/,
    );
    expect(await shop.read('overview')).toMatchObject({
      instance: { host: hostname(), pid: process.pid },
      connections: [{ state: 'connected' }],
      endpoints: [{ name: endpoint, state: 'running' }],
    });
    expect(await answer(shop.post('resize', { endpoint, size: 3 }))).toMatchObject([
      200,
      { pool: { maxSize: 3 } },
    ]);
    expect(await answer(shop.post('pause', { endpoint }))).toMatchObject([200, { state: 'paused' }]);
    expect(await answer(shop.post('resume', { endpoint }))).toMatchObject([200, { state: 'running' }]);
    expect(await answer(shop.post('recover'))).toEqual([200, { sent: 0 }]);
    expect(await shop.read('transactions')).toEqual({
      status: { inDoubt: 0, overdue: 0, scheduled: 0 },
      inDoubt: [],
    });
  });

  it('changes nothing when it is read-only', async () => {
    const { post, read } = await startShop({ platform, readOnly: true });
    for (const name of CHANGES)
      expect(await answer(post(name, { endpoint }))).toEqual([
        403,
        { message: 'This console is read-only.' },
      ]);
    expect(await read('overview')).toMatchObject({ readOnly: true, endpoints: [{ state: 'running' }] });
  });

  it('takes a change only as JSON posted from its own origin to the right instance', async () => {
    const { get, post, container, origin, url } = await startShop({
      platform,
      configure: (nest) => nest.enableCors(),
    });
    const pause = (headers: object) => post('pause', { endpoint }, headers);
    const form = new URLSearchParams({ endpoint });
    expect(
      await statuses([
        pause({ origin: 'https://other.example' }),
        pause({ origin: 'http://127.0.0.1:1' }),
        pause({ origin: 'null' }),
        pause({ 'sec-fetch-site': 'same-site' }),
        get('/api/overview', { 'sec-fetch-site': 'cross-site' }),
        get(`/api/pause?${form}`),
        pause({ 'content-type': 'text/plain' }),
        fetch(`${url}/api/pause`, { method: 'POST', body: form, headers: { cookie: COOKIE } }),
        pause({ 'x-console-instance': 'another' }),
      ]),
    ).toEqual([403, 403, 403, 403, 403, 404, 415, 415, 409]);
    expect(container.endpoint(endpoint).state).toBe('running');
    expect(await statuses([pause({ origin }), pause({ 'sec-fetch-site': 'same-origin' })])).toEqual([
      200, 200,
    ]);
  });

  it('names what is wrong with a request', async () => {
    const { get, post } = await startShop({ platform });
    const refusal = (text: string) => [400, { message: expect.stringContaining(text) }];
    expect(await answer(post('pause', { endpoint: 'OrderBeam' }))).toEqual(refusal('"OrderBean"'));
    expect(await answer(post('resize', { endpoint, size: 0 }))).toEqual(refusal('size'));
    expect(await answer(post('replay', { endpoint, id: ['a'] }))).toEqual(refusal('"id"'));
    expect(await answer(post('discard', { endpoint }))).toEqual(refusal('ids'));
    expect(await answer(get(`/api/dead-messages?endpoint=${endpoint}&limit=101`))).toEqual(refusal('limit'));
    expect(await statuses([get('/constructor'), get('/api/constructor'), post('toString')])).toEqual([
      404, 404, 404,
    ]);
  });

  it('lists, discards and replays dead messages', async () => {
    const { kill, read, post, faults, database } = await startShop({ platform });
    await kill({ n: 1, product: 'tea' }, { n: 2 }, { n: 3 });
    expect(await read(`dead-messages?endpoint=${endpoint}&limit=1`)).toMatchObject({
      messages: [
        {
          id: 'order-1',
          error: 'No price for tea',
          reason: 'non-retryable',
          headers: { note: '<b>rush</b>' },
        },
      ],
      more: true,
    });
    expect(await read(`dead-messages?endpoint=${endpoint}&offset=2&limit=1`)).toMatchObject({
      messages: [{ id: 'order-3' }],
      more: false,
    });
    expect(await answer(post('discard', { endpoint, ids: ['order-2'] }))).toEqual([200, { discarded: 1 }]);
    faults.fixed = true;
    await post('replay', { endpoint });
    await until(async () => (await database.applied()).length === 2);
    await until(async () => (await read('overview')).replays[0].state === 'finished');
    expect(await database.applied()).toEqual([1, 3]);
    expect((await read('overview')).replays).toMatchObject([{ endpoint, replayed: 2 }]);
  });
});

it('says which bodies a page had no room for', async () => {
  const { kill, read } = await startShop();
  await kill(Buffer.alloc(LIMITS.deadPageBytes / 2), Buffer.alloc(LIMITS.deadPageBytes / 2), 'left out');
  const { messages } = await read(`dead-messages?endpoint=${endpoint}`);
  expect(messages.map(({ bodyOmitted }) => bodyOmitted)).toEqual([undefined, undefined, true]);
});

it('shows bodies exactly, and cuts long ones', async () => {
  const { kill, read } = await startShop();
  await kill({ n: 2n ** 63n - 1n }, Buffer.from([0, 255, 16]), 'é'.repeat(100_000), {
    long: 'x'.repeat(100_000),
  });
  const { messages } = await read(`dead-messages?endpoint=${endpoint}`);
  expect(messages.map(({ body }) => body)).toEqual([
    { format: 'json', text: '{\n  "n": 9223372036854775807\n}', bytes: 25, cut: false },
    { format: 'hex', text: '00 ff 10', bytes: 3, cut: false },
    { format: 'text', text: 'é'.repeat(16_384), bytes: 200_000, cut: true },
    { format: 'text', text: '{"long":"'.padEnd(16_384, 'x'), bytes: 100_011, cut: true },
  ]);
});

it('runs one replay at a time, and reports its progress, cancellation and failure', async () => {
  const { dead, post, read } = await startShop();
  const replay = jest.spyOn(dead, 'replay').mockImplementation(endlessReplay);
  expect(await statuses([post('replay', { endpoint })])).toEqual([200]);
  expect(await statuses([post('replay', { endpoint })])).toEqual([409]);
  expect((await read('overview')).replays).toMatchObject([{ state: 'running', replayed: 7 }]);
  expect(await answer(post('cancel-replay', { endpoint }))).toMatchObject([
    200,
    { state: 'cancelled', replayed: 7 },
  ]);

  replay.mockRejectedValueOnce(new Error('The broker is down'));
  await post('replay', { endpoint });
  expect((await read('overview')).replays).toMatchObject([{ state: 'failed', error: 'The broker is down' }]);

  await post('replay', { endpoint });
  await closeShops();
  expect(replay.mock.lastCall?.[2]?.signal?.aborted).toBe(true);
});
