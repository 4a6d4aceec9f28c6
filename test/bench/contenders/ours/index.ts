// This library, from dist/, as a user would set it up.
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { DataSource } from 'typeorm';
import {
  type EndpointOptions,
  MessageDrivenContainer,
  MessageDrivenModule,
  MessageProducer,
} from '../../../../dist/esm/index.js';
import { until } from '../../../support/until.js';
import { idleQueues, type Job, SUBSCRIPTION } from '../../job.js';
import type { Order } from '../../order.js';
import type { Prepare } from '../contender.js';
import { RETRY_WAIT, type Tally } from '../tally.js';
import { instrument } from './instruments.js';
import { type Handle, type Parts, waysIn } from './ways-in.js';

const APPLICATION = 'bench';

export const prepare: Prepare = async (job, tally, dataSource) => {
  await instrument(job);
  const handle = await handlerOf(job, tally, dataSource, (order) => producer.send(job.output, order));
  const { strategy, ...parts } = await partsOf(job, handle);
  const options = { url: job.server.url, ...(dataSource && { dataSource, application: APPLICATION }) };

  @Module({ imports: [MessageDrivenModule.forRoot(options)], ...parts })
  class Application {}

  const application = await NestFactory.create(Application, { logger: false, abortOnError: false });
  const container = application.get(MessageDrivenContainer);
  const producer = application.get(MessageProducer);
  const stop = (): Promise<void> => application.close();
  const boot = async (): Promise<void> => {
    if (strategy) await application.connectMicroservice({ strategy }).listen();
    await application.init();
    await until(() => container.endpoints().every(({ state }) => state === 'running'));
  };

  if (job.work === 'idle') {
    return { start: () => boot().then(() => (tally.handled = container.endpoints().length)), stop };
  }
  await boot();
  if (dataSource) await (await import('./log.js')).resetLog(dataSource, APPLICATION, job.settled);

  switch (job.work) {
    case 'send':
      return { start: () => tally.callAtOnce((order) => producer.send(job.output, order)), stop };
    case 'latency':
      return { start: () => tally.sendOneByOne((order) => producer.send(job.queue, order)), stop };
    case 'request':
      return { start: () => tally.callAtOnce((order) => ask(producer, job, order)), stop };
    default: {
      const [{ name }] = container.endpoints();
      await container.pause(name);
      return { start: () => container.resume(name), stop };
    }
  }
};

async function handlerOf(
  { work, batchSize }: Job,
  tally: Tally,
  dataSource: DataSource | undefined,
  send: (order: Order) => Promise<void>,
): Promise<Handle> {
  if (work === 'request') return (order) => ({ id: order.id });
  if (work === 'forward') return (order) => tally.handle(order, () => send(order));
  if (!dataSource) return (order) => tally.handle(order);

  const { Invoice, invoiceOf } = await import('../database.js');
  const invoices = dataSource.getRepository(Invoice);
  if (!batchSize) return (order) => tally.handle(order, () => invoices.insert(invoiceOf(order)));
  return async (orders: Order[]) => {
    await invoices.insert(orders.map(invoiceOf));
    tally.handled += orders.length;
  };
}

async function partsOf(job: Job, handle: Handle): Promise<Parts> {
  if (job.work === 'send') return {};
  const options: EndpointOptions<any> = {
    destination: job.topic ? `/topic/${job.queue}` : job.queue,
    subscription: job.topic ? SUBSCRIPTION : undefined,
    maxPoolSize: job.poolSize,
    redeliveryInterval: RETRY_WAIT,
    messagesPerTransaction: job.messagesPerTransaction,
    batch: job.batchSize ? { completionSize: job.batchSize } : undefined,
    orderKey: job.keys ? (order: Order) => order.customer : undefined,
  };
  if (job.work !== 'idle') return waysIn[job.wayIn ?? 'class'](options, handle);
  const beans = idleQueues(job).map((name) => waysIn.class({ ...options, name, destination: name }, handle));
  return { providers: (await Promise.all(beans)).flatMap(({ providers }) => providers!) };
}

async function ask(producer: MessageProducer, { queue }: Job, order: Order): Promise<void> {
  const { id } = await producer.request<{ id: number }>(queue, order);
  if (id !== order.id) throw new Error(`Request ${order.id} got the reply to ${id}.`);
}
