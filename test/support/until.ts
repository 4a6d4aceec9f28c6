import { setTimeout as sleep } from 'node:timers/promises';

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/** Waits for state that has no event, and gives the condition's first truthy value. */
export async function until<T>(
  condition: () => T | Promise<T>,
  { timeout = 30_000, interval = 10 } = {},
): Promise<Truthy<T>> {
  const deadline = performance.now() + timeout;
  for (;;) {
    const value = await condition();
    if (value) return value as Truthy<T>;
    if (performance.now() > deadline) throw new Error(`Still false after ${timeout} ms: ${condition}`);
    await sleep(interval);
  }
}
