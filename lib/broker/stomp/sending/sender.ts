import type { OutgoingMessage } from '../../../message/message.js';
import type { BrokerSettings } from '../../broker-settings.js';
import { BrokerError } from '../connection/broker-error.js';
import type { Connection } from '../connection/connection.js';
import type { Dialer } from '../connection/dialer.js';
import { Reconnection } from '../connection/reconnection.js';
import { chooseDialect } from '../dialects/choose-dialect.js';
import type { Dialect } from '../dialects/dialect.js';
import { blame } from './blame.js';
import { checkSend } from './check-send.js';
import { ProvenRoutes } from './proven-routes.js';
import { SendQueue } from './send-queue.js';
import { SendSession } from './send-session.js';
import { StallWatch } from './stall-watch.js';

/** How long `close` waits for pending sends. */
const CLOSE_GRACE = 3000;
/** How long an error's lesson, such as that a queue exists, is trusted. Learning it again costs a connection. */
const LESSON_LIFE = 30_000;

/** Keeps the sending connection up, and carries pending sends over from one connection to the next. */
export class Sender {
  /** The latest, which may have ended. */
  session: SendSession | undefined;
  private readonly queue: SendQueue;
  private readonly stalls: StallWatch;
  private readonly proven = new ProvenRoutes();
  private readonly reconnection = new Reconnection();
  /** Kept from one connection to the next, with what it has learnt. */
  private dialect: Dialect | undefined;
  private forgetAt = Infinity;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly dialer: Dialer,
    private readonly settings: BrokerSettings,
    trouble: () => string | undefined,
  ) {
    this.queue = new SendQueue(settings.name, settings.sendTimeout, trouble);
    this.stalls = new StallWatch(this.queue.inFlight, settings.sendTimeout);
  }

  /** Until the broker's kind is known, there is nothing to check against. */
  check(message: OutgoingMessage): void {
    if (this.session) checkSend(message, this.session.dialect, this.session.connection);
  }

  send(message: OutgoingMessage): Promise<void> {
    if (this.closing) return Promise.reject(this.queue.unavailable(message, 'the application has shut down'));
    this.session?.wake();
    return this.queue.add(message);
  }

  /** Reports each connection and each failure, until it is closed. */
  async run(report: (failure?: Error) => void): Promise<void> {
    const { reconnection } = this;
    while (!reconnection.stopped) {
      let outage: Error | undefined;
      try {
        const connection = await this.dialer.dial(reconnection.signal);
        if (performance.now() >= this.forgetAt) this.forget();
        this.dialect = chooseDialect(connection, this.dialect);
        outage = await this.serve(connection, this.dialect, report);
      } catch (error) {
        outage = error as Error;
      }
      if (!outage || reconnection.stopped) continue;
      // The broker that comes back may have other queues.
      this.forget();
      report(outage);
      await reconnection.wait();
    }
  }

  close(): Promise<void> {
    return (this.closing ??= this.queue.close(CLOSE_GRACE).then(() => {
      this.reconnection.stop();
      return this.session?.connection.disconnect();
    }));
  }

  private forget(): void {
    this.dialect = undefined;
    this.forgetAt = Infinity;
    this.proven.clear();
  }

  /** Resolves when the connection has ended: with the cause, unless a message or its lease brought that about. */
  private async serve(
    connection: Connection,
    dialect: Dialect,
    report: () => void,
  ): Promise<Error | undefined> {
    if (this.reconnection.stopped) return void (await connection.disconnect());
    const session = (this.session = new SendSession(connection, dialect, this.queue, this.proven));
    session.lease.limit(this.forgetAt - performance.now());
    session.wake();
    this.stalls.watch(connection);
    this.reconnection.working();
    report();

    const cause = await connection.ended;
    if (session.retired) return undefined;
    const recalled = this.queue.recall();
    for (const { message } of recalled) this.proven.delete(message);
    if (cause instanceof BrokerError && dialect.learn(cause)) {
      this.forgetAt = Math.min(this.forgetAt, performance.now() + LESSON_LIFE);
      return undefined;
    }
    if (blame(recalled, cause, this.queue, dialect)) return undefined;
    return new Error(`Lost broker "${this.settings.name}" at ${connection.address.url}: ${cause.message}.`);
  }
}
