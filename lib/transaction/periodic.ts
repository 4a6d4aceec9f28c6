import { type CancelTimer, systemClock } from '../common/clock.js';

/** Repeats a task with a pause between runs, and reports the first failure of each series. */
export class Periodic {
  stopped = false;
  private failing = false;
  private cancel: CancelTimer | undefined;
  private running: Promise<void> | undefined;

  constructor(
    private readonly pause: number,
    private readonly task: () => Promise<unknown>,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  start(firstTask = this.task): void {
    this.running = this.run(firstTask);
  }

  /** Resolves when the run under way has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.cancel?.();
    await this.running;
  }

  private async run(task: () => Promise<unknown>): Promise<void> {
    try {
      await task();
      this.failing = false;
    } catch (error) {
      if (!this.failing && !this.stopped) this.onFailure(error);
      this.failing = true;
    }
    if (!this.stopped) this.cancel = systemClock.after(this.pause, () => this.start());
  }
}
