import { bean } from '../support/application.js';
import { newToken, record, runWorker, settings } from '../support/workers/run-worker.js';
import type { WorkerSettings } from '../support/workers/worker-process.js';

export interface TopicSettings extends WorkerSettings {
  topic: string;
  subscription: string;
}

const { topic, subscription } = settings as TopicSettings;

await runWorker([
  bean('Events', { destination: topic, subscription }, ({ n }, context) =>
    record('event', context, { n, token: newToken() }),
  ),
]);
