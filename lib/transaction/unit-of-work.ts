import { AsyncLocalStorage } from 'node:async_hooks';
import type { EntityManager } from 'typeorm';
import type { IncomingMessage, OutgoingMessage } from '../message/message.js';

/** `closed` lasts from the handler's end until the commit's outcome is known. */
export type UnitState = 'open' | 'closed' | 'committed' | 'rolled-back';

const ambient = new AsyncLocalStorage<UnitOfWork | { readonly left: UnitOfWork }>();

/** What a handler has done that takes effect only if it succeeds. */
export class UnitOfWork {
  state: UnitState = 'open';
  readonly outgoing: OutgoingMessage[] = [];
  outgoingBytes = 0;
  readonly afterCommit: (() => unknown)[] = [];
  /** The message whose handler was called last, or the first of its batch. */
  handling: IncomingMessage | undefined;
  /** Set by the database's log while a transaction backs this unit. */
  createManager: (() => EntityManager) | undefined;
  /** Set by the database's log while the transaction can no longer commit, though no one has thrown. */
  doom: Error | undefined;
  /** Read and written through a `UnitNote`. */
  notes: Map<object, unknown> | undefined;
  private ownManager: EntityManager | undefined;
  private waiters: (() => void)[] | undefined;

  /** `owner` tells apart the applications in one process; `endpoint` is for error messages. */
  constructor(
    readonly owner: object,
    readonly endpoint: string,
  ) {}

  /** The unit of the handler that the caller is running in, or was started from. */
  static current(): UnitOfWork | undefined {
    const store = ambient.getStore();
    return store instanceof UnitOfWork ? store : undefined;
  }

  /** The unit that the caller stepped out of with `outside`. */
  static left(): UnitOfWork | undefined {
    const store = ambient.getStore();
    return store instanceof UnitOfWork ? undefined : store?.left;
  }

  /** The unit of the handler that the caller is in, whether or not it has stepped out. */
  static enclosing(): UnitOfWork | undefined {
    return UnitOfWork.current() ?? UnitOfWork.left();
  }

  /** Runs `action` as if no handler had called it. */
  static outside<T>(action: () => T): T {
    const left = UnitOfWork.current();
    return left ? ambient.run({ left }, action) : action();
  }

  /** Made when first read, since most handlers use injected repositories. */
  get manager(): EntityManager | undefined {
    return (this.ownManager ??= this.createManager?.());
  }

  run<T>(action: () => T): T {
    return ambient.run(this, action);
  }

  close(): void {
    if (this.state === 'open') this.state = 'closed';
  }

  /** The first outcome stands. */
  end(outcome: 'committed' | 'rolled-back'): void {
    if (this.ended) return;
    this.state = outcome;
    this.waiters?.forEach((wake) => wake());
  }

  get ended(): boolean {
    return this.state === 'committed' || this.state === 'rolled-back';
  }

  whenEnded(): Promise<void> {
    return this.ended ? Promise.resolve() : new Promise((resolve) => (this.waiters ??= []).push(resolve));
  }
}
