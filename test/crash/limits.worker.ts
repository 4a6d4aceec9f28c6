import { bean } from '../support/application.js';
import { report, runWorker, settings } from '../support/workers/run-worker.js';
import type { WorkerSettings } from '../support/workers/worker-process.js';

export interface LimitsSettings extends WorkerSettings {
  queue: string;
}

const destination = (settings as LimitsSettings).queue;
const lines = bean('Lines', { destination }, (body) => report('handled', body.length));

await runWorker([lines], {}, (container) =>
  container.on('dead', ({ id, reason, error }) => report('dead', { id, reason, error: String(error) })),
);
