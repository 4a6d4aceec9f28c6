import { DeadMessages, type MessageDrivenContainer } from '../../lib/index.js';
import { Runtime } from '../../lib/module/runtime.js';
import { bean } from '../support/application.js';
import { answers, die, newToken, record, runWorker, settings } from '../support/workers/run-worker.js';
import type { WorkerSettings } from '../support/workers/worker-process.js';

export interface ReplaySettings extends WorkerSettings {
  queue: string;
  /** The process kills itself when so many copies are confirmed, before the last one's ACK. */
  dieAt?: number;
}

const { queue, dieAt } = settings as ReplaySettings;
const orders = bean('Orders', { destination: queue }, ({ n }, context) =>
  record('order', context, { n, token: newToken() }),
);

await runWorker([orders], {}, (container: MessageDrivenContainer) => {
  const messages = new DeadMessages(Runtime.of(container)!);
  const onProgress = (replayed: number) => replayed === dieAt && die();
  answers.replay = async () => ({ replayed: await messages.replay('Orders', undefined, { onProgress }) });
});
