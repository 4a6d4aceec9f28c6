import { execFileSync } from 'node:child_process';
import { BrokerUnavailableError, ConfigurationError } from '../../../lib/common/errors.js';
import { until } from '../../support/until.js';
import { errorFrame, FakeBroker, messageFrame } from '../support/fake-broker.js';
import { connect, listen, message, queue, range, topic } from '../support/harness.js';

/** A key and its own certificate, in one PEM text. */
function selfSigned(names: string): string {
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -keyout -';
  return execFileSync('openssl', [...request.split(' '), '-addext', `subjectAltName=${names}`], {
    stdio: 'pipe',
  }).toString();
}

describe('TLS', () => {
  async function secureFake(names: string, more = {}) {
    const pem = selfSigned(names);
    const fake = await FakeBroker.start({ tls: { key: pem, cert: pem, ...more } });
    return { fake, pem, url: `stomp+ssl://me:hunter2@127.0.0.1:${fake.port}` };
  }

  it('connects to a trusted broker, with a certificate of its own', async () => {
    const own = selfSigned('DNS:client');
    const { fake, pem, url } = await secureFake('IP:127.0.0.1', { requestCert: true, ca: own });
    const broker = await connect(url, { tls: { ca: pem, key: own, cert: own } });
    await broker.send(message(queue(), 'secret'));
    expect(String(fake.heard('SEND')[0]!.body)).toBe('secret');
  });

  it.each([
    ['an unknown authority', 'IP:127.0.0.1', false, /self-signed/],
    ['another name', 'DNS:other.invalid', true, /does not match/],
  ])('tells a certificate of %s nothing', async (_, names, trusted, cause) => {
    const { fake, pem, url } = await secureFake(names);
    const failure = await connect(url, { tls: trusted ? { ca: pem } : undefined }).catch((error) => error);
    expect(failure).toBeInstanceOf(ConfigurationError);
    expect(failure.message).toMatch(cause);
    expect(fake.frames).toEqual([]);
  });

  it('never falls back to plain text', async () => {
    const fake = await FakeBroker.start();
    fake.script = () => true;
    const broker = await connect(fake.url.replace('stomp', 'stomps'), { connectTimeout: 300 });
    await until(() => fake.sockets.length > 1);
    expect([broker.status().state, fake.heard('CONNECT')]).toEqual(['down', []]);
  });
});

describe('a connection', () => {
  it('logs in with the virtual host and the credentials as they are', async () => {
    const fake = await FakeBroker.start();
    await connect(`stomp://me:p@s:s\\%@127.0.0.1:${fake.port}/shop`);
    expect({ ...fake.frames[0]!.headers }).toMatchObject({ host: 'shop', login: 'me', passcode: 'p@s:s\\%' });
  });

  it('escapes a backslash for a broker that unescapes CONNECT', async () => {
    const fake = await FakeBroker.start();
    fake.script = ({ command, headers, socket }) =>
      command === 'CONNECT' && headers.login !== 'corp\\nick' && socket.end(errorFrame('Bad CONNECT'));
    expect((await connect(fake.url, { login: 'corp\\nick' })).status().state).toBe('connected');
  });

  it('keeps trying after a refusal that comes later than the start', async () => {
    const fake = await FakeBroker.start();
    const broker = await connect(fake.url);
    fake.script = ({ socket }) => fake.heard('CONNECT').length === 2 && socket.end(errorFrame('Bad CONNECT'));
    fake.sockets[0]!.destroy();
    await until(() => broker.changes.length === 4);
    expect(broker.changes.map(({ state }) => state)).toEqual(['connected', 'down', 'down', 'connected']);
  });

  it('sends heart-beats to a broker that wants them, although we offered none', async () => {
    const fake = await FakeBroker.start();
    fake.greeting += 'heart-beat:0,60\n';
    await connect(fake.url, { heartbeat: 0 });
    const heard = fake.sockets[0]!.bytesRead;
    expect(await until(() => fake.sockets[0]!.bytesRead > heard + 2)).toBe(true);
  });

  it('says so when the port speaks something else', async () => {
    const fake = await FakeBroker.start();
    fake.script = ({ socket }) => socket.write('HTTP/1.1 400 Bad Request\r\n\r\n\0');
    expect((await connect(fake.url)).status().error).toMatch(/not STOMP/);
  });

  it('gives up a message that always ends it, and goes on with the others', async () => {
    const [fake, to] = [await FakeBroker.start(), queue()];
    fake.script = ({ body, socket }) => String(body) === '2' && socket.destroy();
    const broker = await connect(fake.url);
    const results = await Promise.allSettled(range(5).map((body) => broker.send(message(to, body))));
    expect(results.map((result: any) => result.reason?.constructor)).toEqual(
      range(5).map((body) => (body === '2' ? BrokerUnavailableError : undefined)),
    );
  });
});

describe('an unknown broker', () => {
  it.each([
    ['a selector', queue(), { selector: 'a = 1' }],
    ['a subscription', { kind: 'subscription', name: 'news', subscription: 'billing' } as const, {}],
    ['replies', { kind: 'replies' } as const, {}],
  ])('is not asked for %s', async (_, source, options) => {
    const fake = await FakeBroker.start();
    await expect(listen(await connect(fake.url), source, options)).rejects.toThrow(ConfigurationError);
    expect(fake.heard('SUBSCRIBE')).toEqual([]);
  });

  it('is not asked for a delay', async () => {
    const broker = await connect((await FakeBroker.start()).url);
    expect(() => broker.check(message(queue(), '', { notBefore: Date.now() + 9000 }))).toThrow(/delay/);
  });

  it('is held to the prefetch, and acknowledged as STOMP 1.1 has it', async () => {
    const fake = await FakeBroker.start();
    fake.greeting = 'version:1.1\n';
    const inbox = await listen(await connect(fake.url), topic(), { prefetch: 2, ack: false });
    fake.subscriber.write(
      range(5)
        .map((id) => messageFrame(id, id).replace(/ack:.\n/, ''))
        .join(''),
    );
    (await inbox.received(2))[1]!.ack();
    expect({ ...(await fake.hears('ACK')).headers }).toEqual({ 'message-id': '1', subscription: 'main' });
    expect(inbox.bodies).toEqual(range(3));
  });

  it('is refused if it speaks only STOMP 1.0', async () => {
    const fake = await FakeBroker.start();
    fake.greeting = '';
    await expect(connect(fake.url)).rejects.toThrow(/STOMP 1.0/);
  });
});

describe('RabbitMQ from 3.12', () => {
  it('is sent no frame over 4 MB, unless the URL states a higher limit', async () => {
    const fake = await FakeBroker.start();
    fake.greeting = 'version:1.2\nserver:RabbitMQ/4.1.0\n';
    const large = message(queue(), Buffer.alloc(5_000_000));
    const [strict, raised] = [await connect(fake.url), await connect(`${fake.url}?maxFrameSize=8000000`)];
    expect(() => strict.check(large)).toThrow(/4194304 bytes/);
    expect(() => raised.check(large)).not.toThrow();
  });
});
