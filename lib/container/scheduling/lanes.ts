import Denque from 'denque';
import type { Job } from './job.js';

/** Keeps order by key. Each key has a lane, and a job may run once it is first in all of its lanes. */
export class Lanes {
  private readonly lanes = new Map<string, Denque<Job>>();

  /** Returns whether the job may run now. */
  join(job: Job): boolean {
    for (const key of job.keys) {
      const lane = this.lanes.get(key);
      if (lane) {
        lane.push(job);
        job.blockedIn++;
      } else this.lanes.set(key, new Denque([job]));
    }
    return job.blockedIn === 0;
  }

  /** Gives the places of a job that was first to its `parts`, if any. Returns the jobs that may run now. */
  leave(job: Job, parts: readonly Job[] = []): Job[] {
    const released: Job[] = [];
    for (const key of job.keys) {
      const lane = this.lanes.get(key);
      if (!lane) continue;
      lane.shift();
      const heirs = parts.filter(({ keys }) => keys.has(key));
      for (const heir of heirs.toReversed()) lane.unshift(heir);
      for (const heir of heirs.slice(1)) heir.blockedIn++;

      const first = lane.peekFront();
      if (!first) this.lanes.delete(key);
      else if (heirs.length === 0 && --first.blockedIn === 0) released.push(first);
    }
    return [...parts.filter(({ blockedIn }) => blockedIn === 0), ...released];
  }

  /** The oldest job that waits in each lane that has moved since `time`. */
  seconds(time: number): Job[] {
    const moving = [...this.lanes.values()].filter((lane) => (lane.peekFront() as Job).releasedAt > time);
    return moving.flatMap((lane) => lane.peekAt(1) ?? []);
  }

  /** Forgets all but the active jobs, which still hold back what comes later with their keys. */
  keepOnlyActive(): void {
    for (const [key, lane] of this.lanes) {
      const first = lane.peekFront();
      if (first?.active) this.lanes.set(key, new Denque([first]));
      else this.lanes.delete(key);
    }
  }
}
