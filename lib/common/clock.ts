export type CancelTimer = () => void;

/** Time as the container sees it. The test harness swaps it to pass through waits. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** How far `now()` can be behind, since it is rounded down. */
  readonly lag: number;
  after(milliseconds: number, callback: () => void): CancelTimer;
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  lag: 1,

  after(milliseconds, callback) {
    const due = performance.now() + milliseconds;
    // Checked on waking, since Node's timers can also fire a millisecond early.
    const wake = (): void => {
      const left = due - performance.now();
      if (left > 0) timer = setTimeout(wake, Math.min(Math.ceil(left), LONGEST_TIMER));
      else callback();
    };
    let timer = setTimeout(wake, Math.min(Math.max(milliseconds, 0), LONGEST_TIMER));
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, milliseconds: number): Promise<void> {
  return new Promise((resolve) => clock.after(milliseconds, resolve));
}
