import fc from 'fast-check';
import { parseUrls } from '../../../lib/broker/stomp/connection/parse-url.js';
import { ConfigurationError } from '../../../lib/common/errors.js';
import { createBroker } from '../support/harness.js';

const seeded = { seed: 61613, numRuns: 500 };

describe('a URL', () => {
  it.each([
    ['stomp://broker', { host: 'broker', port: 61613, secure: false, virtualHost: '/', login: undefined }],
    ['\uFEFF STOMP://my_broker:1/ \n', { host: 'my_broker', port: 1, virtualHost: '/' }],
    ['stomps://b', { secure: true, port: 61614, url: 'stomp+ssl://b:61614' }],
    ['stomp+nio+ssl://b:1', { secure: true }],
    ['stomp://[::1]:5/%2F', { host: '::1', port: 5, virtualHost: '/', url: 'stomp://[::1]:5/%2F' }],
    [
      'stomp://me:p@ss@b/shop',
      { login: 'me', passcode: 'p@ss', virtualHost: 'shop', url: 'stomp://b:61613/shop' },
    ],
    ['stomp://me@x.org:100%@b', { login: 'me@x.org', passcode: '100%' }],
    ['stomp://me:p%40ss@b', { passcode: 'p@ss' }],
    ['stomp://me:a:b/c?d#e,f)@b', { passcode: 'a:b/c?d#e,f)', host: 'b' }],
    ['stomp://b?wireFormat.maxFrameSize=9', { maxFrameSize: 9, url: 'stomp://b:61613' }],
  ])('such as %j is read', (url, expected) => {
    expect(parseUrls(url)).toMatchObject([expected]);
  });

  it.each([
    'failover:(stomp://a:1,stomp://u:p,)@b:2)?randomize=false&maxReconnectAttempts=-1',
    'Failover://( stomp://a:1?soTimeout=5 , stomp://b:2 )',
    'failover:stomp://a:1,stomp://b:2',
    'stomp://a:1, stomp://b:2',
    [['stomp://a:1', 'stomp://b:2']] as any,
  ])('such as %j is a list', (url) => {
    expect(parseUrls([url].flat(2)).map((address) => address.url)).toEqual(['stomp://a:1', 'stomp://b:2']);
  });

  it.each([
    ['u:hunter2@broker:61613', /no scheme/],
    ['failover:(tcp://u:hunter2@a:61616)', /tcp:\/\/ is not STOMP/],
    ['tls://u:hunter2@a', /stomp\+ssl/],
    ['stomp://u:hunter2@a:99999', /port/],
    ['stomp://u:hunter2', /host or port/],
    ['stomp://u:hunter2@::1', /brackets/],
    ['stomp://a:61613/hunter2@b', /unclear/],
    ['stomp://u:hunter2@a?sslEnabled=true', /plain text/],
    ['stomp://u:hunter2%0Alogin:admin@a', /line break/],
    ['stomps://u:hunter2@a,stomp://b', /TLS to plain text/],
    [[], /empty/],
  ])('such as %j is refused, and its password not shown', (url, cause) => {
    expect(() => createBroker(url)).toThrow(ConfigurationError);
    expect(() => createBroker(url)).toThrow(cause);
    expect(() => createBroker(url)).not.toThrow(/hunter2/);
  });

  it('of plain text is refused beside TLS options', () => {
    expect(() => createBroker('stomp://a', { tls: {} })).toThrow(/plain text/);
  });

  it('gives back whatever was encoded in it', () => {
    const part = fc.string({ unit: 'binary', minLength: 1 });
    const host = fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6());
    const server = fc.record({
      host,
      port: fc.integer({ min: 1, max: 65535 }),
      login: part,
      passcode: part,
      virtualHost: part,
    });
    fc.assert(
      fc.property(fc.array(server, { minLength: 1, maxLength: 3 }), (servers) => {
        const urls = servers.map(({ host, port, ...texts }) => {
          const [login, passcode, path] = [texts.login, texts.passcode, texts.virtualHost].map(
            encodeURIComponent,
          );
          return `stomp://${login}:${passcode}@${host.includes(':') ? `[${host}]` : host}:${port}/${path}`;
        });
        expect(parseUrls(`failover:(${urls})?randomize=true`)).toMatchObject(
          servers.map((each) => ({ ...each })),
        );
      }),
      seeded,
    );
  });

  it('of any text is read or refused, and never shows a password', () => {
    const noise = fc
      .array(fc.constantFrom(...'@:/?#%[](),& a1', 'stomp://', 'failover:'))
      .map((all) => all.join(''));
    fc.assert(
      fc.property(noise, noise, (before, after) => {
        let shown: string;
        try {
          shown = parseUrls(`stomp://u:${before.replace('stomp://', '')}hunter2@b${after}`)
            .map(({ url }) => url)
            .join();
        } catch (error) {
          expect(error).toBeInstanceOf(RangeError);
          shown = String(error);
        }
        expect(shown).not.toContain('hunter2');
      }),
      { ...seeded, numRuns: 3000 },
    );
  });
});
