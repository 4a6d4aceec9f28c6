import Denque from 'denque';

/** Admits a fixed number of holders, in order of arrival. */
export class Semaphore {
  private readonly waiting = new Denque<() => void>();

  constructor(private free: number) {}

  get full(): boolean {
    return this.free === 0;
  }

  /** Returns nothing if there is no need to wait. */
  acquire(): Promise<void> | undefined {
    if (this.full) return new Promise((admit) => this.waiting.push(admit));
    this.free--;
    return undefined;
  }

  release(): void {
    const admit = this.waiting.shift();
    if (admit) admit();
    else this.free++;
  }
}
