import { backoff } from '../../common/backoff.js';
import { errorMessage } from '../../common/describe-error.js';
import { DatabaseUnavailableError } from '../../common/errors.js';
import { formatAddress } from '../../message/address.js';
import { ClaimHeldError } from '../../transaction/delivery-log.js';
import { InterruptedError } from '../delivery/confirm.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { Job } from '../scheduling/job.js';
import type { Schedule } from '../scheduling/schedule.js';
import type { DatabaseOutage } from './database-outage.js';
import { waitForHolder } from './held-claim.js';
import { type Departure, sendAway } from './send-away.js';
import type { Verdict } from './verdict.js';

/** Takes jobs off the schedule as dead or parked copies, and keeps those whose copy can't be made. */
export class Departures {
  private readonly refusals = new Map<Job, { count: number; problem: string }>();

  constructor(
    private readonly scope: EndpointScope,
    private readonly schedule: Schedule,
    private readonly outage: DatabaseOutage,
    private readonly onChange: () => void,
  ) {}

  /** Set while a message stays on the broker because its dead copy is refused. */
  get problem(): string | undefined {
    for (const [job, { problem }] of this.refusals) {
      if (!job.stale) return problem;
      this.refusals.delete(job);
    }
    return undefined;
  }

  async deadLetter(job: Job, verdict: Verdict): Promise<void> {
    if (job.messages.length > 1) {
      const singles = job.split([...job.messages.keys()]);
      for (const single of singles) single.verdict = verdict;
      return this.schedule.finish(job, singles);
    }
    job.verdict = verdict;
    try {
      await this.sendAway(job, { verdict, repeated: this.refusals.has(job) });
      if (this.refusals.delete(job)) this.onChange();
    } catch (error) {
      if (error instanceof DatabaseUnavailableError) void this.outage.report();
      if (error instanceof ClaimHeldError) return waitForHolder(this.scope, this.schedule, [job]);
      if (error instanceof DatabaseUnavailableError || error instanceof InterruptedError) {
        return this.schedule.runAgain([job]);
      }
      const count = (this.refusals.get(job)?.count ?? 0) + 1;
      const destination = formatAddress(this.scope.settings.deadMessageDestination);
      const problem =
        `Message ${job.messages[0].id} stays on the broker, because its dead copy to "${destination}" ` +
        `is refused: ${errorMessage(error)}`;
      this.refusals.set(job, { count, problem });
      this.schedule.runLater(job, backoff(count, 1000, 60_000));
      this.onChange();
    }
  }

  /** If the copy can't be made, the message waits here instead. */
  park(job: Job, wait: number): Promise<void> {
    return this.sendAway(job, { wait }).catch(() => this.schedule.runLater(job, wait));
  }

  private async sendAway(job: Job, departure: Departure): Promise<void> {
    // The original of a stale job comes back, and a copy would double it. A broadcast's does not.
    if (!job.stale || this.scope.settings.address.kind === 'topic') {
      await sendAway(this.scope, job.messages[0], departure, () => this.schedule.persists(job));
    }
    this.schedule.finish(job);
  }
}
