import type { EndpointScope } from '../endpoint-scope.js';
import type { CircuitBreaker } from '../failure/circuit-breaker.js';
import type { DatabaseOutage } from '../failure/database-outage.js';
import { AMBIGUOUS, reportDead } from '../failure/dead-letter.js';
import { Departures } from '../failure/departures.js';
import { FailureHandler } from '../failure/failure-handler.js';
import type { HeldMessage } from '../held-message.js';
import { firstArrival, type Job } from '../scheduling/job.js';
import { Schedule } from '../scheduling/schedule.js';
import type { Leave } from '../scheduling/solitude.js';
import { Attempt } from './attempt.js';
import { deliver } from './delivery-path.js';

/** Runs what the schedule hands it, and tells the schedule what came of it. */
export class Worker {
  readonly schedule: Schedule;
  readonly departures: Departures;
  private readonly failures: FailureHandler;
  /** Not a `Set`: its outgrown tables keep what passed through them alive until the next full collection. */
  private readonly running: Attempt[] = [];

  constructor(
    private readonly scope: EndpointScope,
    outage: DatabaseOutage,
    private readonly breaker: CircuitBreaker,
    onChange: () => void,
  ) {
    this.schedule = new Schedule(scope, (jobs, freeSlot) => void this.run(jobs, freeSlot), onChange);
    this.departures = new Departures(scope, this.schedule, outage, onChange);
    this.failures = new FailureHandler(scope, this.schedule, outage, breaker, this.departures);
  }

  /** When the oldest message arrived whose handler is running. */
  get runningSince(): number {
    return firstArrival(this.running.flatMap(({ jobs }) => jobs));
  }

  /** Those that have a slot, but whose handler can't start yet: mostly for want of a database connection. */
  get beginning(): Attempt[] {
    return this.running.filter(({ claims }) => claims.length === 0);
  }

  abortAll(reason: Error): void {
    for (const attempt of [...this.running]) attempt.abort(reason);
  }

  private async run(jobs: Job[], freeSlot: () => void): Promise<void> {
    if (jobs[0]?.verdict) {
      queueMicrotask(freeSlot);
      return this.departures.deadLetter(jobs[0], jobs[0].verdict);
    }

    const { scope, schedule } = this;
    let leave: Leave | undefined;
    const worked = (): void => {
      const place = this.running.indexOf(attempt);
      if (place < 0) return;
      this.running.splice(place, 1);
      leave?.();
      freeSlot();
    };
    const attempt = new Attempt(scope, jobs, worked, () => schedule.persists(jobs[0] as Job));
    this.running.push(attempt);
    try {
      const turn = scope.solitude.enter(attempt.messages.some(isSuspect));
      leave = turn instanceof Promise ? await turn : turn;
      if (scope.log.durable && attempt.messages.some(isRedelivered)) await this.recordStart(attempt);
      await deliver(scope, attempt);
    } catch (error) {
      worked();
      return this.failures.handle(attempt, error);
    }
    this.count(attempt);
    for (const job of jobs) schedule.finish(job);
  }

  /** If the process dies now, the next one knows which messages it was running. */
  private recordStart({ messages }: Attempt): Promise<void> {
    const redelivered = messages.filter(isRedelivered);
    for (const message of redelivered) message.remembered = true;
    return this.scope.log.recordStart(redelivered);
  }

  private count({ messages, claims }: Attempt): void {
    const { statistics, events, settings } = this.scope;
    const heard = events.has('completed') && !settings.feedsAddress;
    let completed = 0;
    for (const [index, message] of messages.entries()) {
      const claim = claims[index];
      if (claim === 'ambiguous') {
        reportDead(this.scope, message, AMBIGUOUS);
        continue;
      }
      const duplicate = claim === 'duplicate';
      if (duplicate) statistics.counts.duplicates++;
      else completed++;
      if (heard)
        events.emit('completed', {
          endpoint: settings.name,
          id: message.id,
          attempt: message.attempts + 1,
          duplicate,
        });
    }
    if (completed === 0) return;
    statistics.completed(completed);
    this.breaker.succeeded();
  }
}

function isSuspect({ crashes }: HeldMessage): boolean {
  return crashes > 0;
}

function isRedelivered({ redelivered }: HeldMessage): boolean {
  return redelivered;
}
