import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { DataSource } from 'typeorm';
import {
  DeadMessages,
  type EndpointOptions,
  MessageDrivenContainer,
  MessageDrivenModule,
  MessageProducer,
} from '../../../../dist/esm/index.js';
import { until } from '../../../support/until.js';
import { ENDPOINT, idleQueues, type Job, SUBSCRIPTION } from '../../job.js';
import type { Order } from '../../order.js';
import { RETRY_WAIT, type Tally } from '../tally.js';
import { type Handle, type Parts, waysIn } from './ways-in.js';

export const APPLICATION = 'bench';

export async function createApplication(job: Job, tally: Tally, dataSource: DataSource | undefined) {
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

  return { container, producer, dead: application.get(DeadMessages), boot, stop };
}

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
    ...(job.work === 'replay' && {
      name: ENDPOINT,
      destination: job.output,
      deadMessageDestination: job.queue,
    }),
  };
  if (job.work !== 'idle') return waysIn[job.wayIn ?? 'class'](options, handle);
  const beans = idleQueues(job).map((name) => waysIn.class({ ...options, name, destination: name }, handle));
  return { providers: (await Promise.all(beans)).flatMap(({ providers }) => providers!) };
}
