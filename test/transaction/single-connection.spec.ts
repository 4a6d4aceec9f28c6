import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseUnavailableError } from '../../lib/common/errors.js';
import { PATIENCE } from '../../lib/transaction/connection/patience.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { closeDatabases, freshDatabase } from '../support/database.js';
import { Gate } from '../support/gate.js';
import { describeDatabases } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { SQLITE } from './fixture.js';

const url = 'memory://';
const STILL_OPEN = /SQLite's only connection.*\{ manager \}/;

const usual = PATIENCE.connection;
beforeAll(() => void (PATIENCE.connection = 200));
afterAll(() => void (PATIENCE.connection = usual));
afterEach(() => closeApplications().then(closeDatabases));

describeDatabases(
  'a wait for the only connection',
  (server) => {
    it('ends for a delayed send in a transaction that was begun by hand, and names the fix', async () => {
      const { settings, dataSource } = await freshDatabase(server);
      const out = sink('out');
      const { producer } = await startApplication({ url, ...settings }, [out.provider]);
      const runner = dataSource.createQueryRunner();

      await runner.startTransaction();
      const sending = producer.send('out', 'refused', { delay: 50 });
      await expect(sending).rejects.toThrow(DatabaseUnavailableError);
      await expect(sending).rejects.toThrow(STILL_OPEN);
      await producer.send('out', 'joined', { delay: 50, manager: runner.manager });
      await runner.commitTransaction();
      await producer.send('out', 'after', { delay: 50 });

      await out.take(2);
      expect(out.bodies().sort()).toEqual(['after', 'joined']);
    });

    it("ends for a start or a recovery in the application's transaction", async () => {
      const { settings, dataSource } = await freshDatabase(server);
      const start = () => startApplication({ url, ...settings });

      await expect(dataSource.transaction(start)).rejects.toThrow(STILL_OPEN);
      const { container } = await start();
      await expect(dataSource.transaction(() => container.recover())).rejects.toThrow(STILL_OPEN);
    });

    it("ends for a handler that the application's transaction waits for, and costs no attempt", async () => {
      const { settings, dataSource } = await freshDatabase(server);
      const attempts: number[] = [];
      const { container, producer, settled } = await startApplication({ url, ...settings }, [
        bean('Orders', { destination: 'in' }, (_, { attempt }) => void attempts.push(attempt)),
      ]);
      const runner = dataSource.createQueryRunner();

      await runner.startTransaction();
      await producer.send('in', {});
      await until(() => container.endpoint('Orders').counts.received);
      await container.pause('Orders');
      await runner.commitTransaction();
      await container.resume('Orders');

      await settled('Orders', 1);
      expect(attempts).toEqual([1]);
    });

    it('lasts for as long as a handler has it', async () => {
      const { settings } = await freshDatabase(server);
      const [gate, out] = [new Gate(), sink('out')];
      const { producer } = await startApplication({ url, ...settings }, [
        out.provider,
        bean('Slow', { destination: 'in' }, () => gate.pass().then(() => sleep(2 * PATIENCE.connection))),
      ]);
      await producer.send('in', {});
      await until(() => gate.arrived);

      gate.open();
      await producer.send('out', 'waited', { delay: 50 });

      expect(await out.take(1)).toMatchObject([{ body: 'waited' }]);
    });

    it("is refused to a transaction outside a handler's, also behind another that waits", async () => {
      const { settings, dataSource, apply, applied } = await freshDatabase(server);
      const gate = new Gate();
      const { producer, dead } = await startApplication({ url, ...settings }, [
        bean('Orders', { destination: 'in', redeliveryAttempts: 0 }, async (_, context) => {
          await gate.pass();
          await context.outsideTransaction(() => dataSource.transaction(() => apply(1)));
        }),
      ]);
      await producer.send('in', {});
      await until(() => gate.arrived);

      const waiting = dataSource.transaction(() => apply(2));
      gate.open();
      await waiting;

      await until(() => dead.length);
      expect(String(dead[0].error)).toMatch(/Orders used the database outside its transaction/);
      expect(await applied()).toEqual([2]);
    });
  },
  SQLITE,
);
