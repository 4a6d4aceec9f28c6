import type { Connection } from '../connection/connection.js';

/** Milliseconds. Longer, and a window runs dry. */
const REST = 2;

/**
 * Stops reading from a connection, to bound memory. A broker that is blocked writing to us may not hear our
 * heart-beats, and would drop the connection. For such a one, we never stop for longer than `longest` without
 * reading on to a receipt, which proves that it is listening.
 */
export class ReadBrake {
  private wanted = false;
  private resting = false;
  private probing = false;
  private overdue = false;

  constructor(
    private readonly connection: Connection,
    /** Milliseconds, or 0 for no limit. */
    private readonly longest: number,
  ) {}

  set(stopped: boolean): void {
    if (stopped === this.wanted) return;
    this.wanted = stopped;
    this.apply();
  }

  /** Lets messages gather, to be read and acknowledged together. */
  rest(): void {
    if (this.resting) return;
    this.resting = true;
    this.apply();
    setTimeout(() => {
      this.resting = false;
      this.apply();
    }, REST);
  }

  private apply(): void {
    if (!this.connection.isOpen) return;
    this.connection.setReading(!this.resting && (!this.wanted || this.overdue));
    if (this.wanted && this.longest > 0 && !this.probing) this.probe();
  }

  private probe(): void {
    this.probing = true;
    const timer = setTimeout(() => {
      this.overdue = true;
      this.apply();
    }, this.longest).unref();
    this.connection.send('BEGIN', { transaction: 'probe' });
    this.connection.send('ABORT', { transaction: 'probe' }, () => {
      clearTimeout(timer);
      this.probing = this.overdue = false;
      this.apply();
    });
  }
}
