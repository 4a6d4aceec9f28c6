// This library, from dist/, as a user would set it up.
import type { MessageProducer } from '../../../../dist/esm/index.js';
import type { Job } from '../../job.js';
import type { Order } from '../../order.js';
import type { Prepare } from '../contender.js';
import { APPLICATION, createApplication } from './application.js';
import { instrument } from './instruments.js';

export const prepare: Prepare = async (job, tally, dataSource) => {
  await instrument(job);
  const { container, producer, dead, boot, stop } = await createApplication(job, tally, dataSource);
  if (job.work === 'idle') {
    return { start: () => boot().then(() => (tally.handled = container.endpoints().length)), stop };
  }
  if (job.coldStart) return { start: boot, stop };
  await boot();
  if (dataSource) await (await import('./log.js')).resetLog(dataSource, APPLICATION, job.settled);

  if (job.work === 'send')
    return { start: () => tally.callAtOnce((order) => producer.send(job.output, order)), stop };
  if (job.work === 'request')
    return { start: () => tally.callAtOnce((order) => ask(producer, job, order)), stop };
  if (job.work === 'latency')
    return { start: () => tally.sendOneByOne((order) => producer.send(job.queue, order)), stop };
  if (job.topic) {
    // The subscription exists now. Through a mere pause, ActiveMQ's mover would do its work off the clock.
    await stop();
    const next = await createApplication(job, tally, dataSource);
    return { start: next.boot, stop: next.stop };
  }
  const [{ name }] = container.endpoints();
  await container.pause(name);
  if (job.work !== 'replay') return { start: () => container.resume(name), stop };

  let replay: Promise<number>;
  const onProgress = (replayed: number): number => (tally.handled = replayed);
  return {
    start: () => (replay = dead.replay(name, undefined, { onProgress })),
    stop: () => replay.then(stop),
  };
};

async function ask(producer: MessageProducer, { queue }: Job, order: Order): Promise<void> {
  const { id } = await producer.request<{ id: number }>(queue, order);
  if (id !== order.id) throw new Error(`Request ${order.id} got the reply to ${id}.`);
}
