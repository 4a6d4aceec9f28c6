import { DataSource } from 'typeorm';
import { bean, startApplication } from '../support/application.js';
import { describeDatabases, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

// Loopback loses no packets, so this reads what the server has set on its end of the socket.
const SECONDS_TO_NOTICE = `SELECT current_setting('tcp_keepalives_idle')::int
  + current_setting('tcp_keepalives_interval')::int * current_setting('tcp_keepalives_count')::int AS seconds`;

describeDatabases(
  'a host that vanishes in the middle of a transaction',
  (server) => {
    async function secondsToNotice(extra = {}): Promise<number> {
      const dataSource = await new DataSource({ ...(await server.createDatabase()), extra }).initialize();
      let seconds = 0;
      const application = await startApplication(
        { url: `memory://${uniqueName()}`, dataSource, application: 'a' },
        [
          bean('Probe', { destination: 'probes', redeliveryInterval: 0 }, async (_body, { attempt }) => {
            if (attempt === 1) throw new Error('A rollback must not undo the setting');
            [{ seconds }] = await dataSource.query(SECONDS_TO_NOTICE);
          }),
        ],
      );
      try {
        await application.producer.send('probes', {});
        return await until(() => seconds);
      } finally {
        await application.close();
        await dataSource.destroy();
      }
    }

    it('loses its claims within half a minute, and not after the two hours of the system', async () => {
      expect(await secondsToNotice()).toBeLessThanOrEqual(30);
    });

    it('is given the time that an operator has set', async () => {
      expect(await secondsToNotice({ options: '-c tcp_keepalives_idle=300' })).toBe(320);
    });
  },
  ['postgres'],
);
