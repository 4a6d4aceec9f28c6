import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EndpointOptions, MessageContext, MessageDrivenContainer } from '../../lib/index.js';
import { bean } from '../support/application.js';
import { until } from '../support/until.js';
import {
  dataSource,
  die,
  newToken,
  record,
  report,
  runWorker,
  settings,
} from '../support/workers/run-worker.js';
import type { WorkerSettings } from '../support/workers/worker-process.js';

export type Step = keyof typeof CRASHES;

export interface CrashSettings extends WorkerSettings {
  queue: string;
  endpoint?: EndpointOptions;
  consume?: boolean;
  /** The process kills itself when message `n` reaches the step. */
  crash?: { step: Step; n: number };
  /** Every attempt at this message throws. */
  failing?: number;
  /** Each handler stays open after its writes: for ever, or until just after SIGTERM. */
  hold?: 'for ever' | 'until SIGTERM';
  endpointReleaseTimeout?: number;
  heartbeat?: number;
}

const { queue, endpoint, crash, failing, hold } = settings as CrashSettings;
const { consume, endpointReleaseTimeout, heartbeat } = settings as CrashSettings;
const terminated = hold === 'until SIGTERM' ? once(process, 'SIGTERM').then(() => sleep(200)) : undefined;
let container: MessageDrivenContainer;

function whenSent(token: string, action: () => void): void {
  container.on('sent', ({ body }) => body.includes(token) && action());
}

const CRASHES = {
  'in the handler': die,
  'before the commit': ({ manager }: MessageContext) => void (manager.queryRunner!.data.fatal = true),
  'after the commit': ({ afterCommit }: MessageContext) => afterCommit(die),
  'after the send': (_context: MessageContext, token: string) => whenSent(token, die),
  // The ACK waits for the callback, and the callback for the log to be settled.
  'before the ACK': ({ afterCommit }: MessageContext, token: string) =>
    afterCommit(async () => {
      await new Promise<void>((resolve) => whenSent(token, resolve));
      await until(async () => (await container.inDoubt()).length === 0);
      die();
    }),
};

const orders = bean('Orders', { destination: queue, ...endpoint }, async (_input, context, producer) => {
  for (const { body } of context.messages) {
    const effect = { n: body.n, token: newToken() };
    await record('order', context, effect);
    await producer.send(`${queue}.out`, effect);
    if (body.n === failing) throw new Error('Out of stock');
    if (body.n === crash?.n) CRASHES[crash!.step](context, effect.token);
  }
  report('handled');
  if (hold) await (terminated ?? new Promise(() => {}));
});

const transactions = { recoveryInterval: 500 };
await runWorker([orders], { consume, endpointReleaseTimeout, heartbeat, transactions }, (started) => {
  container = started;
  container.on('completed', (event) => report('completed', event));
  container.on('dead', ({ id }) => report('dead', id));
  dataSource.subscribers.push({
    beforeTransactionCommit: ({ queryRunner }) => queryRunner.data.fatal && die(),
  });
});
