import type { EntityManager } from 'typeorm';
import type { Transact } from './transaction-scopes.js';

/** Returns nothing to leave the call to TypeORM. */
type Interceptor = (
  manager: EntityManager,
  transact: Transact,
  call: unknown[],
) => Promise<unknown> | undefined;

const intercepted = new WeakSet<object>();

/** Wraps `transaction()` on the managers' class, once, since a provider can make a manager before our start. */
export function interceptTransactions(anyManager: EntityManager, interceptor: Interceptor): void {
  let prototype = anyManager as { transaction: Transact };
  do prototype = Object.getPrototypeOf(prototype) as typeof prototype;
  while (!Object.hasOwn(prototype, 'transaction'));
  if (intercepted.has(prototype)) return;
  intercepted.add(prototype);

  const transact = prototype.transaction;
  prototype.transaction = function (this: EntityManager, ...call) {
    return interceptor(this, transact, call) ?? transact.apply(this, call);
  };
}
