import { errorMessage } from '../../common/describe-error.js';
import { BrokerUnavailableError, DatabaseUnavailableError } from '../../common/errors.js';
import { ClaimHeldError } from '../../transaction/delivery-log.js';
import type { Attempt } from '../delivery/attempt.js';
import { InterruptedError } from '../delivery/confirm.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { HeldMessage } from '../held-message.js';
import type { Job } from '../scheduling/job.js';
import type { Schedule } from '../scheduling/schedule.js';
import type { CircuitBreaker } from './circuit-breaker.js';
import type { DatabaseOutage } from './database-outage.js';
import type { Departures } from './departures.js';
import { waitForHolder } from './held-claim.js';
import { canRequeue, shouldPark } from './parking.js';
import { decide, defaultWait, waitAfter } from './redelivery-policy.js';

/** A job that keeps breaking a healthy database's connection is at fault after all. */
const FREE_OUTAGES = 10;
const BROKER_OUTAGE_WAIT = 1000;

/** Finds who is to blame for a failed attempt, and carries out what the redelivery policy decides. */
export class FailureHandler {
  constructor(
    private readonly scope: EndpointScope,
    private readonly schedule: Schedule,
    private readonly outage: DatabaseOutage,
    private readonly breaker: CircuitBreaker,
    private readonly departures: Departures,
  ) {}

  async handle(attempt: Attempt, error: unknown): Promise<void> {
    const { jobs, messages, currentJob, currentMessage } = attempt;
    const { brokers, statistics } = this.scope;
    if (error instanceof ClaimHeldError) {
      void this.outage.report();
      await this.recordSurvival(messages);
      return waitForHolder(this.scope, this.schedule, jobs);
    }
    if (error instanceof DatabaseUnavailableError && jobs.every((job) => ++job.outages <= FREE_OUTAGES)) {
      void this.outage.report();
      return this.schedule.runAgain(jobs);
    }
    await this.recordSurvival(messages);

    if (error instanceof InterruptedError) return this.schedule.runAgain(jobs);
    statistics.failed(error);
    if (error instanceof BrokerUnavailableError && !brokers.names.every((name) => brokers.isUp(name))) {
      return jobs.forEach((job) => this.schedule.runLater(job, BROKER_OUTAGE_WAIT));
    }

    const blamed = jobs.length === 1 ? jobs[0] : currentJob;
    // Those that succeeded commit by themselves next. With no one to blame, smaller groups will find it.
    const proven = blamed ? jobs.slice(0, jobs.indexOf(blamed)) : jobs;
    for (const job of proven) job.company = blamed ? proven.length : Math.floor(jobs.length / 2);
    this.schedule.runAgain(jobs.filter((job) => job !== blamed));
    if (blamed) await this.blame(blamed, error, currentMessage);
  }

  /** The process has survived these starts. */
  private async recordSurvival(messages: readonly HeldMessage[]): Promise<void> {
    const started = messages.filter(({ remembered }) => remembered);
    if (started.length > 0) await this.record(started);
  }

  private async blame(job: Job, error: unknown, culprit: HeldMessage | undefined): Promise<void> {
    const { messages, attempts } = job;
    const failure = { error, attempts, size: messages.length, culprit: culprit && messages.indexOf(culprit) };
    const decision = decide(failure, this.scope.settings.redeliveryAttempts);
    if (decision.action === 'split') return this.schedule.finish(job, job.split(decision.cuts));

    job.company = 1;
    const ownFault = decision.action === 'dead-letter' && decision.verdict.reason !== 'attempts-exhausted';
    const circuit =
      ownFault || messages.length > 1 ? 'closed' : this.breaker.failed(messages[0].id, job.keys.size > 0);
    if (circuit === 'open') return this.schedule.runAgain([job]);
    // A failed probe goes to the back, so that one bad message can't keep the circuit open.
    if (circuit === 'half-open' && canRequeue(this.scope, job)) return this.departures.park(job, 0);

    for (const message of messages) message.attempts++;
    if (decision.action === 'redeliver') return this.redeliver(job, error);
    if (job.stale) await this.record(messages);
    return this.departures.deadLetter(job, decision.verdict);
  }

  private async redeliver(job: Job, error: unknown): Promise<void> {
    const { settings, statistics, events } = this.scope;
    const { messages, attempts: attempt } = job;
    const wait = this.waitAfter(attempt, error);
    statistics.counts.redelivered += messages.length;
    events.emit('redelivery', {
      endpoint: settings.name,
      ids: messages.map(({ id }) => id),
      attempt,
      wait,
      error,
    });
    if (shouldPark(this.scope, job, wait, this.schedule.sleeping)) return this.departures.park(job, wait);
    await this.record(messages);
    this.schedule.runLater(job, wait);
  }

  /** The count in memory is right either way, so a database that is out stops nothing here. */
  private async record(messages: readonly HeldMessage[]): Promise<void> {
    for (const message of messages) Object.assign(message, { remembered: true, crashes: 0 });
    await this.scope.log.recordFailure(messages).catch(() => void this.outage.report());
  }

  private waitAfter(attempt: number, error: unknown): number {
    const { settings, events } = this.scope;
    try {
      return waitAfter(attempt, error, settings);
    } catch (cause) {
      const message = `redeliveryInterval failed, so the default is used: ${errorMessage(cause)}.`;
      events.emit('warning', { endpoint: settings.name, message });
      return defaultWait(attempt);
    }
  }
}
