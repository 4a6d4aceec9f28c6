import { HandlerTimeoutError } from '../../common/errors.js';
import type { Claim, DeliveryLog } from '../../transaction/delivery-log.js';
import { UnitOfWork } from '../../transaction/unit-of-work.js';
import { place } from '../batch/place.js';
import type { EndpointScope } from '../endpoint-scope.js';
import { AMBIGUOUS, deadLetterOf } from '../failure/dead-letter.js';
import { Condemned } from '../failure/verdict.js';
import type { HeldMessage } from '../held-message.js';
import type { Job } from '../scheduling/job.js';
import { CallContext } from './call-context.js';
import type { Ending } from './delivery-path.js';
import { reply } from './reply.js';

/** The first crash that is recorded may be a neighbour's. The next two happen with the message alone. */
const CRASHES_TO_DIE = 3;

/** One transaction's worth of handler calls: one for each job, in turn. */
export class Attempt implements Ending {
  readonly log: DeliveryLog;
  readonly unit: UnitOfWork;
  readonly messages: readonly HeldMessage[];
  readonly claimed: readonly HeldMessage[];
  readonly readyAt: number;
  /** Empty until its transaction has begun. */
  claims: readonly Claim[] = [];
  /** After a failure: the job that was running, and the message that was being folded, if any. */
  currentJob: Job | undefined;
  currentMessage: HeldMessage | undefined;
  private controller: AbortController | undefined;
  private rejectCall: ((reason: Error) => void) | undefined;

  constructor(
    private readonly scope: EndpointScope,
    readonly jobs: readonly Job[],
    readonly worked: () => void,
    readonly persists: () => boolean,
  ) {
    this.log = scope.log;
    this.unit = new UnitOfWork(scope.sender, scope.settings.name);
    this.messages =
      jobs.length === 1 && jobs[0] ? jobs[0].messages : jobs.flatMap(({ messages }) => messages);
    this.claimed = this.messages;
    this.readyAt = (jobs[0] as Job).readyAt;
  }

  async work(claims: readonly Claim[]): Promise<void> {
    const { statistics, clock } = this.scope;
    statistics.poolWait.record(clock.now() - this.readyAt);
    this.claims = claims;
    let position = 0;
    for (const job of this.jobs) {
      this.controller?.signal.throwIfAborted();
      const fresh = job.messages.filter((message) => this.admit(message, claims[position++]));
      if (!fresh[0]) continue;
      this.currentJob = job;
      const outcome = this.call(job, fresh[0], fresh);
      // Under AsyncLocalStorage each promise has a cost, so a handler that is done gets none.
      const result: unknown = outcome instanceof Promise ? await outcome : outcome;
      if (this.unit.doom) throw this.unit.doom;
      if (!this.scope.settings.batch) reply(this.scope, this.unit, fresh[0], result);
      this.currentJob = undefined;
    }
    this.controller?.signal.throwIfAborted();
    this.unit.close();
  }

  /** Rolls back at once. The handler may run on, but nothing that it does takes effect. */
  abort(reason: Error): void {
    if (this.unit.state !== 'open') return;
    this.unit.end('rolled-back');
    this.rejectCall?.(reason);
    (this.controller ??= new AbortController()).abort(reason);
  }

  private readonly signal = (): AbortSignal => (this.controller ??= new AbortController()).signal;

  private admit(message: HeldMessage, claim: Claim | undefined): boolean {
    if (claim === 'ambiguous') this.unit.outgoing.push(...deadLetterOf(this.scope, message, AMBIGUOUS));
    if (claim !== 'claimed') return false;
    // Judged only now, since a message that was committed before the crash is a mere duplicate.
    if (message.crashes < CRASHES_TO_DIE) return true;
    const error = new Error(`The process died at ${message.crashes} redeliveries of this message in a row.`);
    throw new Condemned('crashed', error);
  }

  private call(job: Job, first: HeldMessage, messages: HeldMessage[]): unknown {
    const { scope, unit, signal } = this;
    unit.handling = first.delivery;
    const bodies: unknown[] = [];
    const input = unit.run(() => this.inputOf(job, messages, bodies));
    const context = new CallContext({ scope, unit, job, first, messages, bodies, signal });

    const startedAt = performance.now();
    let result: unknown;
    try {
      result = unit.run(() => scope.handler(input, context));
    } finally {
      if (!isThenable(result)) scope.statistics.handlerTime.record(performance.now() - startedAt);
    }
    return isThenable(result) ? this.abortable(result, startedAt) : result;
  }

  private abortable(running: PromiseLike<unknown>, startedAt: number): Promise<unknown> {
    const { settings, clock, statistics } = this.scope;
    const { name, timeout } = settings;
    return new Promise((resolve, reject) => {
      const timeOut = (): void =>
        this.abort(new HandlerTimeoutError(`Endpoint "${name}" ran past its timeout of ${timeout} ms.`));
      const cancelTimer = timeout === undefined ? undefined : clock.after(timeout, timeOut);
      const end = (): void => {
        cancelTimer?.();
        statistics.handlerTime.record(performance.now() - startedAt);
      };
      this.rejectCall = (reason) => (cancelTimer?.(), reject(reason));
      this.unit
        .run(() => Promise.resolve(running))
        .then(
          (result) => (end(), resolve(result)),
          (error: Error) => (end(), reject(error)),
        );
    });
  }

  /** Fills `bodies`, and returns the handler's first argument. Each attempt folds afresh. */
  private inputOf(job: Job, messages: HeldMessage[], bodies: unknown[]): unknown {
    const { batch } = this.scope.settings;
    let aggregate: unknown;
    for (const message of messages) {
      this.currentMessage = message;
      if (batch && job.completedBy === 'isolation') place(message, batch, () => []);
      const body = message.takeBody();
      bodies.push(body);
      aggregate = batch?.aggregationStrategy?.(aggregate, body, message.delivery.headers);
    }
    this.currentMessage = undefined;
    if (!batch) return bodies[0];
    return batch.aggregationStrategy ? aggregate : [...bodies];
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}
