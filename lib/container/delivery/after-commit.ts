import { errorMessage } from '../../common/describe-error.js';
import { HandlerTimeoutError } from '../../common/errors.js';
import type { UnitOfWork } from '../../transaction/unit-of-work.js';
import type { EndpointScope } from '../endpoint-scope.js';

/** Runs the unit's callbacks in turn, each within the endpoint's `timeout`. It never rejects. */
export async function runAfterCommit(
  { events, clock, settings }: EndpointScope,
  unit: UnitOfWork,
): Promise<void> {
  const { timeout } = settings;
  for (const callback of unit.afterCommit) {
    let cancelTimer: (() => void) | undefined;
    try {
      await new Promise((resolve, reject) => {
        const late = (): void => reject(new HandlerTimeoutError(`it ran past the timeout of ${timeout} ms`));
        if (timeout !== undefined) cancelTimer = clock.after(timeout, late);
        Promise.resolve(unit.run(callback)).then(resolve, reject);
      });
    } catch (error) {
      const message = `an afterCommit callback failed, and the commit stands: ${errorMessage(error)}`;
      events.emit('warning', { endpoint: unit.endpoint, message });
    } finally {
      cancelTimer?.();
    }
  }
}
