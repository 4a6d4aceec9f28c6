import { bean, closeApplications, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

afterEach(closeApplications);

describeBrokers('the circuit breaker', ({ url }) => {
  it('stops consuming while everything fails, probes, and resumes by itself', async () => {
    const destination = uniqueName();
    let broken = true;
    const states: string[] = [];
    const options = {
      destination,
      redeliveryAttempts: 1,
      redeliveryInterval: 20_000,
      circuitBreaker: { failures: 5, wait: 50 },
    };
    const application = await startApplication({ url }, [
      bean('Fragile', options, () => {
        if (broken) throw new Error('the payment service is down');
      }),
    ]);
    const { container, producer } = application;
    await container.pause('Fragile');
    await Promise.all(range(60).map((n) => producer.send(destination, { n })));
    container.on('state', ({ state }) => states.push(state));

    await container.resume('Fragile');
    await until(() => states.filter((state) => state === 'circuit-open').length >= 3);
    const health = await until(async () => {
      const result = await application.health();
      return result.endpoints.Fragile.circuit === 'open' && result;
    });
    broken = false;

    expect(application.lines.find((line) => line.includes('circuit-open'))).toMatch(
      /5 messages .* 50 ms.*Error: the payment service is down$/,
    );
    expect(health).toMatchObject({ status: 'up', endpoints: { Fragile: { state: 'circuit-open' } } });
    expect(await application.settled('Fragile', 60)).toMatchObject({ completed: 60, dead: 0 });
    expect(container.endpoint('Fragile')).toMatchObject({ state: 'running', circuit: 'closed' });
  });

  it('keeps the order of each key through its probes', async () => {
    const destination = uniqueName();
    const done: number[] = [];
    let failures = 0;
    const options = {
      destination,
      redeliveryAttempts: 20,
      redeliveryInterval: 0,
      circuitBreaker: { failures: 2, wait: 50 },
    };
    const application = await startApplication({ url }, [
      bean('Ordered', { ...options, maxPoolSize: 2, orderKey: (n: number) => n % 2 }, (n) => {
        if (failures++ < 6) throw new Error('down');
        done.push(n);
      }),
    ]);
    await application.container.pause('Ordered');
    for (const n of range(20)) await application.producer.send(destination, n);

    await application.container.resume('Ordered');
    await application.settled('Ordered', 20);

    expect(application.lines.join()).toContain('circuit-open');
    for (const key of [0, 1])
      expect(done.filter((n) => n % 2 === key)).toEqual(range(20).filter((n) => n % 2 === key));
  });
});

describe('the circuit breaker', () => {
  it.each([{}, { batch: { completionSize: 50 } }])(
    'is never tripped by one bad message (%j)',
    async (more) => {
      const options = {
        destination: 'in',
        redeliveryAttempts: 30,
        redeliveryInterval: 0,
        circuitBreaker: { failures: 2 },
        ...more,
      };
      const application = await startApplication({ url: 'memory://' }, [
        bean('Sturdy', options, (input) => {
          if ([input].flat().includes(7)) throw new Error('bad');
        }),
      ]);

      await Promise.all(range(50).map((n) => application.producer.send('in', n)));

      expect(await application.settled('Sturdy', 50)).toMatchObject({ completed: 49, dead: 1 });
      expect(application.lines.join()).not.toContain('circuit-open');
    },
  );
});
