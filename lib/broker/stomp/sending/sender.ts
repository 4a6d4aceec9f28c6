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

/** How long `close` waits for pending sends. */
const CLOSE_GRACE = 3000;

/** Keeps the sending connection up, and carries pending sends over from one connection to the next. */
export class Sender {
  /** The latest, which may have ended. */
  session: SendSession | undefined;
  private readonly queue: SendQueue;
  private readonly proven = new ProvenRoutes();
  private readonly reconnection = new Reconnection();
  private closing: Promise<void> | undefined;

  constructor(
    private readonly dialer: Dialer,
    private readonly settings: BrokerSettings,
    trouble: () => string | undefined,
  ) {
    this.queue = new SendQueue(settings.name, settings.sendTimeout, trouble);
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
    let dialect: Dialect | undefined;
    while (!reconnection.stopped) {
      let outage: Error | undefined;
      try {
        const connection = await this.dialer.dial(reconnection.signal);
        dialect = chooseDialect(connection, dialect);
        outage = await this.serve(connection, dialect, report);
      } catch (error) {
        outage = error as Error;
      }
      if (!outage || reconnection.stopped) continue;
      // The broker that comes back may have other queues.
      dialect = undefined;
      this.proven.clear();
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

  /** Resolves when the connection has ended: with the cause, unless a message brought that about. */
  private async serve(
    connection: Connection,
    dialect: Dialect,
    report: () => void,
  ): Promise<Error | undefined> {
    if (this.reconnection.stopped) return void (await connection.disconnect());
    this.session = new SendSession(connection, dialect, this.queue, this.proven);
    this.session.wake();
    this.reconnection.working();
    report();

    const cause = await connection.ended;
    const recalled = this.queue.recall();
    for (const { message } of recalled) this.proven.delete(message);
    if (cause instanceof BrokerError && dialect.learn(cause)) return undefined;
    if (blame(recalled, cause, this.queue, dialect)) return undefined;
    return new Error(`Lost broker "${this.settings.name}" at ${connection.address.url}: ${cause.message}.`);
  }
}
