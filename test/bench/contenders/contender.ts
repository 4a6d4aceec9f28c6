import type { DataSource } from 'typeorm';
import type { Job } from '../job.js';
import type { Tally } from './tally.js';

export interface Running {
  /** The clock is running. */
  start(): unknown;
  /** Finishes what has begun, and disconnects. */
  stop(): Promise<unknown>;
}

/** Gets ready for a round, off the clock, and takes no message yet. */
export type Prepare = (job: Job, tally: Tally, dataSource?: DataSource) => Promise<Running>;
