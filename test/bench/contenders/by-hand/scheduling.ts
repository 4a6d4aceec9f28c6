import Denque from 'denque';

/** Runs at most so many tasks at once. */
export class Pool {
  private readonly waiting = new Denque<() => void>();

  constructor(private free: number) {}

  async run(task: () => unknown): Promise<void> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      await task();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}

/** Runs the tasks of each key one after the other. */
export class Lanes {
  private readonly latest = new Map<string, Promise<void>>();

  run(key: string, task: () => Promise<void>): Promise<void> {
    const done = this.latest.get(key)?.then(task) ?? task();
    this.latest.set(key, done);
    return done;
  }
}
