import Denque from 'denque';

/** Admits a fixed number of holders, in order of arrival. */
export class Semaphore {
  private readonly waiting = new Denque<() => void>();

  constructor(private free: number) {}

  /** Returns nothing if there is no need to wait. */
  acquire(): Promise<void> | undefined {
    if (this.free === 0) return new Promise((admit) => this.waiting.push(admit));
    this.free--;
    return undefined;
  }

  release(): void {
    const admit = this.waiting.shift();
    if (admit) admit();
    else this.free++;
  }

  async run<T>(action: () => Promise<T>): Promise<T> {
    await this.acquire();
    try {
      return await action();
    } finally {
      this.release();
    }
  }
}
