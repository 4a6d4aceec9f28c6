import type { DataSource, EntityManager } from 'typeorm';
import { errorMessage } from '../common/describe-error.js';
import { ConfigurationError } from '../common/errors.js';
import type { OutgoingMessage } from '../message/message.js';
import { ignore, PATIENCE, within } from './connection/patience.js';
import { Joining } from './joining/joining.js';
import { Keys } from './keys.js';
import { DatabaseLog } from './log/database-log.js';
import { Purge } from './log/purge.js';
import { migrate } from './migrations/migrate.js';
import { Enlistment } from './outbox/enlistment.js';
import type { Dispatch } from './outbox/handover.js';
import { InFlight } from './outbox/in-flight.js';
import { Outbox } from './outbox/outbox.js';
import { OutboxReport } from './outbox/outbox-report.js';
import { Recovery, type BrokerAccess } from './outbox/recovery.js';
import { Relay } from './outbox/relay.js';
import { Periodic } from './periodic.js';
import type {
  InDoubtTransaction,
  Transactions,
  TransactionSettings,
  TransactionsStatus,
} from './transactions.js';

export interface DatabaseTransactionsOptions extends BrokerAccess {
  readonly dataSource: DataSource;
  readonly settings: TransactionSettings;
  readonly logger: Record<'log' | 'warn' | 'error', (message: string) => void>;
}

const PURGE_PAUSE = { shortest: 100, longest: 60_000 };

/** How long a report waits for confirmed messages to be deleted, so as not to count them. */
const SETTLING = 500;

/** Puts together the log, the outbox and their upkeep on one data source. */
export class DatabaseTransactions implements Transactions {
  readonly log: DatabaseLog;
  private readonly joining: Joining;
  private readonly dispatch: Dispatch;
  private readonly report: OutboxReport;
  private readonly enlistment: Enlistment;
  private readonly recovering: Periodic;
  private readonly purging: Periodic;
  private started = false;

  /** Throws `ConfigurationError` for a data source that can't keep the promises. */
  constructor(private readonly options: DatabaseTransactionsOptions) {
    const { settings, logger } = options;
    const warn = (what: string) => (error: unknown) => logger.warn(`${what}: ${errorMessage(error)}`);
    const keys = new Keys(settings);
    this.joining = Joining.of(options.dataSource);
    const { connections } = this.joining;

    const outbox = new Outbox(connections, keys, settings.recoveryInterval);
    const inFlight = new InFlight(outbox);
    const recovery = new Recovery(connections.execute, outbox, inFlight, options, (entries, reason) =>
      logger.error(
        `${entries.length} message(s) for ${entries[0]?.summary.destination} stay in doubt: ${reason}`,
      ),
    );
    this.report = new OutboxReport(connections, keys.scope);
    const relay = new Relay(recovery, this.report, options.isUp);
    this.dispatch = { outbox, inFlight, relay };
    this.log = new DatabaseLog(this.joining, keys, this.dispatch, warn('A step after a commit failed'));
    this.enlistment = new Enlistment(this.joining, this.dispatch);

    const purge = new Purge(connections, keys.scope, settings.retention, () => this.purging.stopped);
    const pause = Math.min(Math.max(settings.retention / 2, PURGE_PAUSE.shortest), PURGE_PAUSE.longest);
    this.purging = new Periodic(
      pause,
      () => this.log.clock.read().then(() => purge.run()),
      warn('The purge failed, and will be tried again'),
    );
    this.recovering = new Periodic(
      settings.recoveryInterval,
      () => relay.sweep({ eager: false }),
      warn('Recovery failed, and will be tried again'),
    );
  }

  async start(): Promise<void> {
    const { dataSource, settings, logger } = this.options;
    if (!dataSource.isInitialized)
      throw new ConfigurationError(
        'The dataSource is not initialized. Await its initialize() before the start.',
      );
    if (await migrate(this.joining.connections, settings.migrate)) logger.log('Migrated the mdb_ tables');
    await this.log.clock.read();
    this.joining.install();
    this.started = true;
    this.recovering.start(() => this.recover());
    this.purging.start();
  }

  enlist(message: OutgoingMessage, manager: EntityManager | undefined): Promise<void> | undefined {
    return this.enlistment.enlist(message, manager);
  }

  schedule(message: OutgoingMessage): Promise<void> {
    return this.enlistment.schedule(message);
  }

  async inDoubt(): Promise<InDoubtTransaction[]> {
    await this.settle(SETTLING);
    return this.report.inDoubt();
  }

  async recover(): Promise<number> {
    this.joining.checkMayWait();
    return this.started ? this.dispatch.relay.sweep({ eager: true }) : 0;
  }

  async status(): Promise<TransactionsStatus> {
    try {
      const counting = this.settle(SETTLING).then(() =>
        this.report.status(this.options.settings.inDoubtThreshold),
      );
      return await within(PATIENCE.status, 'answer from the database', counting);
    } catch (error) {
      return { error: errorMessage(error), inDoubt: 0, overdue: 0, scheduled: 0 };
    }
  }

  /** Waits a bounded time. What it can't settle stays in doubt, for the next instance to send again. */
  async stop(): Promise<void> {
    if (!this.started) return;
    this.started = false;
    const { relay, inFlight } = this.dispatch;
    const upkeep = Promise.allSettled([
      this.recovering.stop(),
      this.purging.stop(),
      relay.stop(),
      this.log.close(),
    ]);
    await within(PATIENCE.status, 'end', upkeep).catch(ignore);
    relay.halt();
    await within(PATIENCE.status, 'end', inFlight.confirmed.close()).catch(ignore);
    this.joining.uninstall();
  }

  private settle(patience: number): Promise<void> {
    return within(patience, 'end', this.dispatch.inFlight.confirmed.flush()).catch(ignore);
  }
}
