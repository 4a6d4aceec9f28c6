import { jest } from '@jest/globals';
import { Brokers } from '../../lib/broker/brokers.js';
import { SendRefusedError } from '../../lib/index.js';
import { connect, drain, message, queue } from '../broker/support/harness.js';
import { bean, closeApplications, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { describeBrokers, REAL_BROKERS, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

afterEach(closeApplications);

describeBrokers(
  'with no data source, a send that the broker refuses',
  ({ url }) => {
    const fail = () => Promise.reject(new Error('no'));
    const requestTo = (to: ReturnType<typeof queue>, replyTo: string) =>
      message(to, 'x', { headers: { mdb_request: 'true', 'reply-to': `/queue/${replyTo}` } });

    it("dead-letters a batch whose other send has left, and doesn't repeat that", async () => {
      const [broker, destination, out] = [await connect(url), uniqueName(), queue()];
      const options = { destination, redeliveryInterval: 0, batch: { completionSize: 3 } };
      const application = await startApplication({ url }, [
        bean('Sum', options, async (_, __, producer) => {
          for (const to of [out.name, uniqueName('forbidden')]) await producer.send(to, 'sum');
        }),
      ]);

      await Promise.all(range(3).map((n) => application.producer.send(destination, n)));
      await application.settled('Sum', 3);

      expect(await drain(broker, out)).toEqual(['sum']);
      expect(application.dead).toMatchObject(
        range(3).map(() => ({ reason: 'non-retryable', attempts: 1, error: expect.any(SendRefusedError) })),
      );
    });

    it('is tried again if nothing has left', async () => {
      const destination = uniqueName();
      const application = await startApplication({ url }, [
        bean('Fan', { destination, redeliveryInterval: 0 }, async (_, { attempt }, producer) => {
          if (attempt === 1) for (const n of range(2)) await producer.send(uniqueName('forbidden'), n);
        }),
      ]);

      await application.producer.send(destination, {});

      expect(await application.settled('Fan', 1)).toMatchObject({ completed: 1, redelivered: 1 });
    });

    it('makes one dead copy of a request whose requester may not be told', async () => {
      const [broker, to] = [await connect(url), queue()];
      const options = { destination: to.name, redeliveryAttempts: 0 };
      const application = await startApplication({ url }, [bean('Failing', options, fail)]);

      await broker.send(requestTo(to, uniqueName('forbidden')));
      await application.settled('Failing', 1, 10_000);

      expect(await drain(broker, { kind: 'queue', name: `DLQ.${to.name}` })).toEqual(['x']);
    });

    it('tells a requester once, however often the dead copy is refused', async () => {
      const [broker, to, replies] = [await connect(url), queue(), queue()];
      const options = {
        destination: to.name,
        redeliveryAttempts: 0,
        deadMessageDestination: uniqueName('forbidden'),
      };
      const application = await startApplication({ url }, [bean('Failing', options, fail)]);
      const send = jest.spyOn(Brokers.prototype, 'send');

      await broker.send(requestTo(to, replies.name));
      await until(() => send.mock.calls.filter(([{ body }]) => String(body) === 'x').length === 3);
      send.mockRestore();

      expect((await application.health()).message).toMatch(/is refused: Can't send to "forbidden/);
      expect(await drain(broker, replies)).toHaveLength(1);
    });
  },
  REAL_BROKERS,
);
