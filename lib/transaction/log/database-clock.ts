import type { Connections } from '../connection/connections.js';

/**
 * The database's time, carried forward between readings. It stamps claims, where working it out in SQL
 * costs several percent of a message, and where being a moment off only shifts the purge by that moment.
 */
export class DatabaseClock {
  private wallOffset = 0;
  private steadyOffset = -Infinity;

  constructor(private readonly connections: Connections) {}

  /** The later of two estimates, since one clock can be set back and the other stops while the machine sleeps. */
  now(): number {
    return Math.floor(Math.max(Date.now() + this.wallOffset, performance.now() + this.steadyOffset));
  }

  async read(): Promise<void> {
    const [row] = await this.connections.peek(`SELECT ${this.connections.dialect.now} AS stamp`);
    this.wallOffset = Number(row?.stamp) - Date.now();
    this.steadyOffset = Number(row?.stamp) - performance.now();
  }
}
