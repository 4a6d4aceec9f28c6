import { setTimeout as sleep } from 'node:timers/promises';
import { uniqueName } from '../../support/unique-name.js';
import type { Figures, Job } from '../job.js';
import { checkIdleConsumers, hasBacklog, hasOutput, missingEffect } from './effects.js';
import type { Entrant } from './entrant.js';
import { prefill } from './prefill.js';

/** Without progress for so long, a contender has failed. */
const PATIENCE = 60_000;
/** A busy quorum queue drops the last acknowledgements of a consumer that leaves at once. */
const QUORUM_LINGER = 500;

/** The clock runs from the order to start until the servers show all the work done. */
export async function runRound(entrant: Entrant, extra: Pick<Job, 'idleTime' | 'profile'>): Promise<Figures> {
  const names = { queue: uniqueName('in'), output: uniqueName('out') };
  const job: Job = { ...entrant.settings, ...entrant.route, ...names, ...extra };
  if (!job.coldStart) await entrant.tell('prepare', job);
  if (hasBacklog(job)) await prefill({ ...job, server: entrant.broker });
  if (job.coldStart) await entrant.tell('prepare', job);

  const startedAt = performance.now();
  await entrant.tell('start');
  await untilHandled(job, entrant, startedAt);
  const linger = job.broker === 'rabbitmq-quorum' && hasBacklog(job) ? QUORUM_LINGER : 0;
  if (linger) await sleep(linger);
  const leftEarly = entrant.gauge.countsUnacknowledged ? undefined : await entrant.tell<Figures>('stop');
  await untilVisible(job, entrant);
  const elapsed = performance.now() - startedAt - linger;

  if (job.work === 'idle') await checkIdleConsumers(job, entrant);
  const [ownFigures] = leftEarly ?? (await entrant.tell<Figures>('stop'));
  const handled = await handledBy(entrant);
  if (handled !== job.count) throw new Error(`${handled} messages were handled, not ${job.count}.`);
  if (job.profile) await entrant.tell('saveProfile');
  if (hasOutput(job)) await entrant.gauge.purge(job.output);
  return { ...ownFigures, elapsed, rate: (1000 * job.count) / elapsed };
}

async function handledBy(entrant: Entrant): Promise<number> {
  return (await entrant.tell<number>('handled')).reduce((sum, count) => sum + count);
}

/** Asks seldom while the end is far, to leave the processor to the contender. */
async function untilHandled({ count }: Job, entrant: Entrant, startedAt: number): Promise<void> {
  let latest = { handled: 0, at: startedAt };
  for (let handled: number; (handled = await handledBy(entrant)) < count;) {
    const now = performance.now();
    if (handled > latest.handled) latest = { handled, at: now };
    if (now - latest.at > PATIENCE) throw new Error(`It stopped after ${handled} of ${count} messages.`);
    const remaining = ((now - startedAt) * (count - handled)) / (handled || count);
    await sleep(Math.min(Math.max(remaining / 4, 2), 50));
  }
}

async function untilVisible(job: Job, entrant: Entrant): Promise<void> {
  const deadline = performance.now() + PATIENCE;
  for (let missing: string | undefined; (missing = await missingEffect(job, entrant)); await sleep(2)) {
    if (performance.now() > deadline) throw new Error(`It says that it is done, but ${missing}.`);
  }
}
