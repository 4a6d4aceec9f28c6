import type { EntityManager, QueryRunner } from 'typeorm';
import { RolledBackError, SendRefusedError } from '../../common/errors.js';
import type { OutgoingMessage } from '../../message/message.js';
import { ignore } from '../connection/patience.js';
import { handlerRouteOf } from '../joining/handler-route.js';
import type { HandlerTransaction } from '../joining/handler-transaction.js';
import type { Joining } from '../joining/joining.js';
import { override } from '../joining/override.js';
import { executeOn } from '../sql/dialect.js';
import { UnitOfWork } from '../unit-of-work.js';
import type { Dispatch } from './handover.js';

type Store = (message: OutgoingMessage) => Promise<void>;

/** Stores messages in transactions that the application runs itself. */
export class Enlistment {
  private readonly stores = new WeakMap<QueryRunner, Store>();

  constructor(
    private readonly joining: Joining,
    private readonly dispatch: Dispatch,
  ) {}

  enlist(message: OutgoingMessage, manager: EntityManager | undefined): Promise<void> | undefined {
    const given = manager?.queryRunner;
    if (given?.isTransactionActive && given.connection !== this.joining.dataSource)
      return Promise.reject(
        new SendRefusedError(
          "The manager belongs to another data source. Pass one of the module's dataSource.",
        ),
      );
    const scopes = this.joining.scopes.around().filter((scope) => !given || scope.runner === given);
    const scope = scopes.find(({ outcome }) => outcome !== 'committed');
    if (scope?.outcome || (given && this.joining.scopes.rolledBack.has(given)))
      return Promise.reject(
        new RolledBackError('The transaction that this send belongs to was rolled back.'),
      );

    let runner = given ?? scope?.runner;
    const route = handlerRouteOf(runner);
    if (route) {
      if (!route.transaction.committed) return this.addToHandlers(route.transaction, message);
      runner = route.later;
    }
    if (!runner?.isTransactionActive) return undefined;
    return (this.stores.get(runner) ?? this.follow(runner))(message);
  }

  /** A handler's manager can be carried to where its unit of work is not the current one. */
  private addToHandlers(
    transaction: HandlerTransaction,
    message: OutgoingMessage,
  ): Promise<void> | undefined {
    if (transaction.unit === UnitOfWork.current()) return undefined;
    if (!transaction.open) return transaction.afterCommit().then(() => this.schedule(message));
    transaction.unit.outgoing.push(message);
    return Promise.resolve();
  }

  /** Stores the message in a transaction of its own. */
  async schedule(message: OutgoingMessage): Promise<void> {
    const { connections, checkMayWait } = this.joining;
    checkMayWait();
    const writer = this.dispatch.outbox.writer();
    const [stored] = await connections.briefly(async (session) => {
      // A large payload takes several statements.
      await session.own(connections.dialect.begin(session.runner, undefined));
      const written = await writer.write(session.execute, [message]);
      await session.own(connections.dialect.commit(session.runner));
      return written;
    });
    const notBefore = stored?.message.notBefore;
    if (notBefore === undefined) this.dispatch.relay.sendTransaction(writer.transactionId);
    else this.dispatch.relay.expect(notBefore);
  }

  /** The messages are read back when the transaction has ended, so only what it committed can leave. */
  private follow(runner: QueryRunner): Store {
    const writer = this.dispatch.outbox.writer();
    const writing = new Set<Promise<unknown>>();
    let nextDue = Infinity;
    const restorers = (['commitTransaction', 'rollbackTransaction'] as const).map((name) => {
      const end = runner[name].bind(runner);
      return override(runner, name, async () => {
        // A send that nobody awaited must not run on after the end, where it would commit by itself.
        await Promise.all(writing);
        await end().finally(() => {
          if (runner.isTransactionActive) return;
          restorers.forEach((restore) => restore());
          this.stores.delete(runner);
          if (name === 'rollbackTransaction') return;
          this.dispatch.relay.sendTransaction(writer.transactionId);
          this.dispatch.relay.expect(nextDue);
        });
      });
    });
    const store: Store = async (message) => {
      nextDue = Math.min(nextDue, message.notBefore ?? Infinity);
      const written = writer.write(executeOn(runner), [message]);
      const settled: Promise<unknown> = written.catch(ignore).then(() => writing.delete(settled));
      writing.add(settled);
      await written;
    };
    this.stores.set(runner, store);
    return store;
  }
}
