import { describeWorkers, type Rig } from '../support/workers/rig.js';
import type { Step } from './crash.worker.js';
import { Orders } from './orders.js';

const FATAL = 12;
const BATCH = { batch: { completionSize: 10, completionTimeout: 200 }, maxPoolSize: 2 };

/** What the fatal message has left behind at each step, which shows that the crash came at the right one. */
const STEPS: { step: Step; committed: boolean; sent: boolean }[] = [
  { step: 'in the handler', committed: false, sent: false },
  { step: 'before the commit', committed: false, sent: false },
  { step: 'after the commit', committed: true, sent: false },
  { step: 'after the send', committed: true, sent: true },
  { step: 'before the ACK', committed: true, sent: true },
];

function crashes(rig: Rig): void {
  async function survive({ step, committed, sent }: (typeof STEPS)[number], endpoint = {}): Promise<void> {
    const orders = new Orders(rig);
    const numbers = await orders.send(40);
    await orders.crash({ endpoint, crash: { step, n: FATAL } });
    expect((await rig.ledger.numbers()).includes(FATAL)).toBe(committed);
    expect((await rig.peer.drain(`${orders.queue}.out`)).some(({ body }) => body.n === FATAL)).toBe(sent);

    const heir = await orders.worker({ endpoint });
    const ending = await heir.waitFor(() =>
      heir.reports('completed').find(({ id }) => id === `message-${FATAL}`),
    );
    await orders.finish(heir, numbers.length);

    await orders.expectAppliedOnce(numbers);
    await orders.expectNothingLeft();
    expect(ending).toMatchObject({ duplicate: committed, attempt: 1 });
  }

  it.each(STEPS)('applies each message once after SIGKILL $step', (crash) => survive(crash));

  it.each([STEPS[0], STEPS[2]])('applies each message of a batch once after SIGKILL $step', (crash) =>
    survive(crash, BATCH),
  );
}

describeWorkers('a crash', crashes);
describeWorkers('a crash', crashes, ['activemq'], 'mariadb');
