import type { CancelTimer, Clock } from '../common/clock.js';

interface Timer {
  readonly due: number;
  readonly callback: () => void;
}

/** Moves only when it is told to. */
export class VirtualClock implements Clock {
  readonly lag = 0;
  private time = Date.now();
  /** The next one last. */
  private readonly timers: Timer[] = [];

  now(): number {
    return this.time;
  }

  after(milliseconds: number, callback: () => void): CancelTimer {
    const timer = { due: this.time + Math.max(milliseconds, 0), callback };
    this.timers.splice(this.timers.findLastIndex(({ due }) => due > timer.due) + 1, 0, timer);
    return () => {
      const index = this.timers.indexOf(timer);
      if (index >= 0) this.timers.splice(index, 1);
    };
  }

  /** Infinity if nothing waits. */
  get nextDue(): number {
    return this.timers.at(-1)?.due ?? Infinity;
  }

  /** Fires the timers on the way, in order. */
  moveTo(time: number): void {
    while (this.nextDue <= time) {
      this.time = this.nextDue;
      this.timers.pop()?.callback();
    }
    this.time = Math.max(this.time, time);
  }
}
