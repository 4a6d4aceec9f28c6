import { of } from 'rxjs';
import {
  BrokerUnavailableError,
  NonRetryableError,
  RequestFailedError,
  RequestTimeoutError,
} from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { Gate, range } from '../support/gate.js';
import { describeBrokers, REAL_BROKERS, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

afterEach(closeApplications);

describeBrokers('request and reply', ({ url }) => {
  let destination: string;
  beforeEach(() => void (destination = uniqueName()));

  it('gives each caller the result of the attempt that succeeded', async () => {
    const { producer } = await startApplication({ url }, [
      bean('Square', { destination, redeliveryInterval: 0 }, (n, { attempt }) => {
        if (n % 10 === 0 && attempt === 1) throw new Error('again');
        return n === 1 ? undefined : of({ square: n * n });
      }),
    ]);

    const replies = await Promise.all(range(50).map((n) => producer.request(destination, n)));

    expect(replies).toEqual(range(50).map((n) => (n === 1 ? undefined : { square: n * n })));
  });

  it('rejects when the request is dead-lettered', async () => {
    const { producer } = await startApplication({ url }, [
      bean('Refuse', { destination }, () => Promise.reject(new NonRetryableError('no such account'))),
    ]);

    const error = await producer.request(destination, {}).catch((thrown) => thrown);

    expect(error).toBeInstanceOf(RequestFailedError);
    expect(error).toMatchObject({
      reason: 'non-retryable',
      message: expect.stringContaining('no such account'),
    });
  });

  it('times out, and gives the late reply to no one else', async () => {
    const gate = new Gate();
    const { producer } = await startApplication({ url }, [
      bean('Slow', { destination, maxPoolSize: 1 }, async (text) => (await gate.pass(), text)),
    ]);

    await expect(producer.request(destination, 'late', { timeout: 200 })).rejects.toBeInstanceOf(
      RequestTimeoutError,
    );
    gate.open();

    expect(await producer.request(destination, 'next')).toBe('next');
  });

  it('finishes a request whose sender has gone', async () => {
    const gate = new Gate();
    const replier = await startApplication({ url }, [
      bean('Slow', { destination }, async () => (await gate.pass(), 1)),
    ]);
    const requester = await startApplication({ url });
    const asking = requester.producer.request(destination, {}).catch((error) => error);
    await until(() => gate.arrived);

    await requester.close();
    gate.open();

    expect(await asking).toBeInstanceOf(BrokerUnavailableError);
    expect(await replier.settled('Slow', 1)).toMatchObject({ completed: 1, redelivered: 0 });
  });

  it('replies to a named queue with the correlation id', async () => {
    const replies = sink(`${destination}-replies`);
    const { producer } = await startApplication({ url }, [
      replies.provider,
      bean('Echo', { destination }, (body) => body),
    ]);

    await producer.send(destination, 'ping', { replyTo: `${destination}-replies`, correlationId: 'c-1' });

    expect((await replies.take(1))[0]).toMatchObject({ body: 'ping', headers: { 'correlation-id': 'c-1' } });
  });
});

describeBrokers(
  'a request',
  (server) => {
    it('is settled by a reconnection, and the next one works', async () => {
      const proxy = await TcpProxy.start(server.host, server.port);
      const [destination, gate] = [uniqueName(), new Gate()];
      await startApplication({ url: server.url }, [
        bean('Slow', { destination }, async (n) => (await gate.pass(), n)),
      ]);
      const requester = await startApplication({ url: proxy.reroute(server.url) });
      const asking = requester.producer.request(destination, 1).catch((error) => error);
      await until(() => gate.arrived);

      proxy.cut();
      expect(await asking).toBeInstanceOf(BrokerUnavailableError);
      gate.open();

      expect(await requester.producer.request(destination, 2)).toBe(2);
      await requester.close();
      await proxy.close();
    });
  },
  REAL_BROKERS,
);
