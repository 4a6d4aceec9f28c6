import { jest } from '@jest/globals';
import { HeldMessage } from '../../lib/container/held-message.js';
import type { EndpointOptions } from '../../lib/index.js';
import { PATIENCE } from '../../lib/transaction/connection/patience.js';
import { Attempts } from '../../lib/transaction/log/attempts.js';
import { bean, closeApplications, startApplication } from '../support/application.js';
import { closeDatabases, connectTo, freshDatabase } from '../support/database.js';
import { Gate } from '../support/gate.js';
import { describeDatabases, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

beforeEach(() => void jest.replaceProperty(PATIENCE, 'claim', 200));
afterEach(() =>
  closeApplications()
    .then(closeDatabases)
    .then(() => void jest.restoreAllMocks()),
);

describeDatabases(
  'a claim that another transaction holds',
  (server) => {
    /** Starts an endpoint whose claims all wait, until `unlock`. */
    async function start(own: EndpointOptions<any, any>, handle?: () => unknown) {
      const { settings, options } = await freshDatabase(server);
      const application = await startApplication({ url: `memory://${uniqueName()}`, ...settings }, [
        bean('Orders', { destination: 'in', ...own }, handle),
      ]);
      const holder = (await connectTo(options)).dataSource.createQueryRunner();
      await holder.startTransaction();
      await holder.query('LOCK TABLE mdb_inbox');
      const unlock = async () => {
        const warned = () => application.lines.some((line) => line.includes('holds its claim'));
        await until(warned, { timeout: 10_000 }).finally(() => holder.commitTransaction());
        await holder.release();
      };
      return { application, unlock };
    }

    it("is waited for by an anonymous message's dead copy, with a warning", async () => {
      jest.spyOn(HeldMessage.prototype, 'anonymous', 'get').mockReturnValue(true);
      const { application, unlock } = await start({ messageId: () => '' });
      await application.producer.send('in', 'unidentifiable');
      await unlock();
      expect(await application.settled('Orders', 1)).toMatchObject({ dead: 1 });
    });

    it('ends the suspicion of a crash, so that the waits stop no other handler', async () => {
      const suspect = jest.spyOn(HeldMessage.prototype, 'redelivered', 'get').mockReturnValue(true);
      jest.spyOn(Attempts.prototype, 'recall').mockResolvedValue([{ attempts: 0, crashes: 1 }]);
      const gate = new Gate();
      const { application, unlock } = await start({}, () => gate.pass());
      await application.producer.send('in', 'suspect');
      await unlock();
      suspect.mockRestore();
      await application.producer.send('in', 'neighbour');

      await until(() => gate.arrived === 2, { timeout: 10_000 }).finally(gate.open);
      expect(await application.settled('Orders', 2)).toMatchObject({ completed: 2 });
    });
  },
  ['postgres'],
);
