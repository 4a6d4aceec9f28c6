import { backoff } from '../../common/backoff.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { Job } from '../scheduling/job.js';
import type { Schedule } from '../scheduling/schedule.js';

/** A claim's holder may be slow or frozen, for any time. Waiting for it costs neither a slot nor an attempt. */
export function waitForHolder(scope: EndpointScope, schedule: Schedule, jobs: readonly Job[]): void {
  const message =
    `message ${jobs[0]?.messages[0].id} waits, as another transaction holds its claim or the database is slow. ` +
    'Look for a frozen instance.';
  scope.events.emit('warning', { endpoint: scope.settings.name, message });
  for (const job of jobs) {
    job.company = 1;
    schedule.runLater(job, backoff(++job.contests, 1000, 30_000));
  }
}
