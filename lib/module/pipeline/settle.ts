import { isObservable, lastValueFrom } from 'rxjs';

/** An observable does its work only if someone subscribes, and an async method may return one. */
export function settle(result: unknown): unknown {
  if (result instanceof Promise) return result.then(settle);
  return isObservable(result) ? lastValueFrom(result, { defaultValue: undefined }) : result;
}
