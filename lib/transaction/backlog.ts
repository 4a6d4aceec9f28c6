import { ignore } from './connection/patience.js';

const RETRY = 1000;

/** Work that nobody waits for. It is done in batches, one at a time, and tried again until it succeeds. */
export class Backlog<T> {
  private items: T[] = [];
  private last: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  /** `linger` is how long an item waits for others to share its batch. */
  constructor(
    private readonly perform: (items: T[]) => Promise<unknown>,
    private readonly linger: number,
  ) {}

  add(items: Iterable<T>): void {
    for (const item of items) this.items.push(item);
    this.flushAfter(this.linger);
  }

  /** Resolves when all that was added so far is done. */
  flush(): Promise<void> {
    const flushed = this.last.then(() => this.performAll());
    this.last = flushed.catch(ignore);
    return flushed;
  }

  /** Makes a last try. */
  close(): Promise<void> {
    this.closed = true;
    return this.flush().catch(ignore);
  }

  private async performAll(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = this.items;
    this.items = [];
    try {
      if (batch.length > 0) await this.perform(batch);
    } catch (error) {
      this.items = batch.concat(this.items);
      this.flushAfter(RETRY);
      throw error;
    }
  }

  private flushAfter(delay: number): void {
    if (this.items.length > 0 && !this.closed)
      this.timer ??= setTimeout(() => void this.flush().catch(ignore), delay).unref();
  }
}
