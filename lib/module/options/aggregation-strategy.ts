import { types } from 'node:util';
import type { BatchSettings } from '../../container/endpoint-settings.js';
import type { FindProvider } from '../find-provider.js';

type Fold = NonNullable<BatchSettings['aggregationStrategy']>;

/** A strategy is a function, an object with an `aggregate` method, or the token of a provider that is one. */
export function resolveStrategy(
  given: unknown,
  findProvider: FindProvider,
  fault: (message: string) => Error,
): Fold {
  const isClass = typeof given === 'function' && /^class\b/.test(Function.prototype.toString.call(given));
  const isToken = isClass || typeof given === 'string' || typeof given === 'symbol';
  const strategy = isToken ? findProvider(given) : given;
  if (isToken && strategy === undefined) {
    const name = typeof given === 'function' ? given.name : String(given);
    throw fault(
      `has the aggregationStrategy ${name}, which is no singleton provider. Add it to a module's "providers".`,
    );
  }

  const fold: unknown =
    typeof strategy === 'function' ? strategy : (strategy as { aggregate?: unknown } | null)?.aggregate;
  if (typeof fold !== 'function') {
    throw fault(
      'has an aggregationStrategy with no "aggregate" method. Give a function, or a provider that has one.',
    );
  }
  if (types.isAsyncFunction(fold))
    throw fault('has an async aggregationStrategy. Return the aggregate itself, and await in the handler.');
  return (fold as Fold).bind(strategy);
}
