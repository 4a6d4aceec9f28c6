import { strandedOn } from './artemis.js';
import type { Address } from './recipe.js';

/**
 * Artemis strands a message about once in 500 failed connections, whatever the client does. A test that
 * fails runs once more if the broker's own counts show such a message, and stays failed if they don't.
 */
export function retryAfterStranding(broker: Address): void {
  const { jest } = import.meta;
  const started = new Set<string | undefined>();

  beforeAll(() => void jest.retryTimes(1, { retryImmediately: true, logErrorsBeforeRetry: true }));
  afterAll(() => void jest.retryTimes(0));
  beforeEach(async () => {
    const { currentTestName } = expect.getState();
    if (started.has(currentTestName) && (await strandedOn(broker)).length === 0)
      throw new Error('The test failed with the error logged above, and Artemis has stranded no message.');
    started.add(currentTestName);
  });
}
