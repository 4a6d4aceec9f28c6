import { idleQueues, type Job, SUBSCRIPTION } from '../job.js';
import type { Entrant } from './entrant.js';

/** The queue that the contender drains. */
function sourceOf({ topic, queue, server }: Job): string {
  if (!topic) return queue;
  return `${SUBSCRIPTION}${server.family === 'artemis' ? '.' : '@'}${queue}`;
}

export function hasBacklog({ work }: Job): boolean {
  return ['consume', 'forward', 'insert', 'replay'].includes(work);
}

export function hasOutput({ work }: Job): boolean {
  return ['forward', 'send', 'replay'].includes(work);
}

/** What the broker and the database don't show yet of a finished round, if anything. */
export async function missingEffect(job: Job, entrant: Entrant): Promise<string | undefined> {
  const { gauge } = entrant;
  if (job.work === 'idle') return undefined;
  if (job.work !== 'send') {
    const { messages, consumers } = await gauge.read(sourceOf(job));
    if (messages > 0) return `${messages} messages are still on the broker`;
    if (consumers > 0 && !gauge.countsUnacknowledged) return 'a consumer may still hold messages';
  }
  if (hasOutput(job)) {
    const { messages } = await gauge.read(job.output);
    if (messages !== job.count) return `${messages} messages were sent, not ${job.count}`;
  }
  if (job.work === 'insert') {
    const rows = await entrant.countRows();
    if (rows !== job.count) return `${rows} rows were inserted, not ${job.count}`;
  }
  return undefined;
}

/** Too slow for the clock, which stops at the broker's receipts for the subscriptions. */
export async function checkIdleConsumers(job: Job, { gauge }: Entrant): Promise<void> {
  for (const queue of idleQueues(job)) {
    if ((await gauge.read(queue)).consumers === 0) throw new Error(`${queue} has no consumer.`);
  }
}
