import { describeBrokers, describeDatabases } from '../support/servers/index.js';
import { FAMILIES } from '../support/workers/rig.js';
import { runCampaign } from './campaign.js';

const TIMEOUT = 400_000;

describeDatabases(
  'the fault campaign',
  () => {
    describeBrokers(
      'in short',
      ({ name: broker }) =>
        it(
          'loses nothing, applies nothing twice and leaves nothing in doubt',
          async () => {
            const outcome = await runCampaign({ broker, seed: 1, scale: 0.05 });
            expect(outcome.violations).toEqual({});
            expect(outcome).toMatchObject({
              accepted: 5000,
              faults: { 'worker SIGKILL': 10, 'broker outage': 1, 'database outage': 1 },
            });
          },
          TIMEOUT,
        ),
      FAMILIES,
    );

    describeBrokers(
      'with a safeguard broken',
      ({ name: broker }) =>
        it.each([
          ['early-ack', 'lost'],
          ['no-recovery', 'in doubt'],
        ] as const)(
          'fails with %s, and reports what is %s',
          async (sabotage, violation) => {
            const campaign = { broker, seed: 1, scale: 0.02, only: /SIGKILL/, sabotage, patience: 3000 };
            expect(Object.keys((await runCampaign(campaign)).violations)).toContain(violation);
          },
          TIMEOUT,
        ),
      ['activemq'],
    );
  },
  ['postgres'],
);
