import Denque from 'denque';
import { type CancelTimer, systemClock } from '../../../common/clock.js';
import { BrokerUnavailableError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { formatAddress } from '../../../message/address.js';
import type { OutgoingMessage } from '../../../message/message.js';

export interface PendingSend {
  readonly message: OutgoingMessage;
  readonly deadline: number;
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
  settled: boolean;
  /** It may be what ended a connection, so it travels alone. */
  suspect: boolean;
  /** How many connections ended under it while it travelled alone. */
  strikes: number;
  /** How many connections ended under it. */
  losses: number;
}

/** The sends that have yet to settle, oldest first. They all wait equally long, so one timer serves them. */
export class SendQueue {
  /** Not yet written to the present connection. */
  readonly waiting = new Denque<PendingSend>();
  /** Written and not confirmed. One that has timed out stays, so a stalled connection is given no more. */
  readonly inFlight = new Denque<PendingSend>();
  private count = 0;
  private bytes = 0;
  private cancelTimer: CancelTimer | undefined;
  private onEmpty: (() => void) | undefined;

  constructor(
    private readonly broker: string,
    private readonly timeout: number,
    private readonly trouble: () => string | undefined,
  ) {}

  add(message: OutgoingMessage): Promise<void> {
    const tooMuch = this.count > 0 && this.bytes + message.body.length > LIMITS.pendingSendBytes;
    if (tooMuch || this.count >= LIMITS.pendingSends) {
      const cause = `${this.count} sends of ${this.bytes} bytes are pending. Await some before sending more`;
      return Promise.reject(this.unavailable(message, cause));
    }
    this.count++;
    this.bytes += message.body.length;
    this.cancelTimer ??= systemClock.after(this.timeout, this.expire);
    const deadline = performance.now() + this.timeout;
    return new Promise((resolve, reject) => {
      const send = {
        message,
        deadline,
        resolve,
        reject,
        settled: false,
        suspect: false,
        strikes: 0,
        losses: 0,
      };
      this.waiting.push(send);
    });
  }

  confirm(send: PendingSend): void {
    // Receipts come in order, or nearly so.
    let place = 0;
    while (place < this.inFlight.length && this.inFlight.peekAt(place) !== send) place++;
    this.inFlight.removeOne(place);
    this.settle(send);
  }

  settle(send: PendingSend, error?: Error): void {
    if (send.settled) return;
    send.settled = true;
    this.bytes -= send.message.body.length;
    if (error) send.reject(error);
    else send.resolve();
    if (--this.count === 0) this.onEmpty?.();
  }

  /** Puts what was in flight back at the front, and returns it. */
  recall(): PendingSend[] {
    const recalled = this.inFlight.toArray();
    this.inFlight.clear();
    for (const send of recalled.toReversed()) this.waiting.unshift(send);
    return recalled;
  }

  /** Waits for the pending sends, and rejects those that take longer. */
  async close(grace: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (this.count > 0) await new Promise<void>((done) => (timer = setTimeout((this.onEmpty = done), grace)));
    clearTimeout(timer);
    this.cancelTimer?.();
    this.rejectUntil(Infinity, 'the application shut down before the broker confirmed');
  }

  unavailable({ destination }: OutgoingMessage, cause: string): BrokerUnavailableError {
    const where = `"${formatAddress(destination)}" on broker "${this.broker}"`;
    return new BrokerUnavailableError(`Can't send to ${where}: ${cause}. ${this.trouble() ?? ''}`.trim());
  }

  private readonly expire = (): void => {
    const next = this.rejectUntil(performance.now(), `no confirmation came within ${this.timeout} ms`);
    this.cancelTimer = next && systemClock.after(next.deadline - performance.now(), this.expire);
  };

  /** Returns the oldest send that still has time. */
  private rejectUntil(time: number, cause: string): PendingSend | undefined {
    const outlives = (send: PendingSend): boolean => {
      if (!send.settled && send.deadline <= time) this.settle(send, this.unavailable(send.message, cause));
      return !send.settled;
    };
    for (const send of this.inFlight.toArray()) if (outlives(send)) return send;
    for (let send; (send = this.waiting.peekFront()); this.waiting.shift()) if (outlives(send)) return send;
    return undefined;
  }
}
