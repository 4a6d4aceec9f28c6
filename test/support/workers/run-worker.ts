import { randomUUID } from 'node:crypto';
import { ConsoleLogger, Inject, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { DataSource } from 'typeorm';
import {
  type MessageContext,
  MessageDrivenContainer,
  MessageDrivenModule,
  type MessageDrivenModuleOptions,
} from '../../../lib/index.js';
import { SABOTAGES } from './sabotage.js';
import type { WorkerSettings } from './worker-process.js';

// This file runs inside a worker process.

export const settings: WorkerSettings = JSON.parse(process.argv[2]);
export const dataSource = new DataSource(settings.database);
/** What the parent can `ask`. */
export const answers: Record<string, () => unknown> = {};

export function report(kind: string, value: unknown = true): void {
  process.send!([kind, value]);
}

export function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

/** A row's token is new in each attempt, so a message that carries it shows which attempt sent it. */
export function newToken(): string {
  return randomUUID();
}

/** Writes to the ledger, by the plain data source: joining the transaction is the library's business. */
export async function record(
  stage: string,
  { attempt }: MessageContext,
  ...effects: { n: number; token: string }[]
): Promise<void> {
  const rows = effects.map(
    ({ n, token }) => `('${stage}', ${n}, '${token}', '${settings.name}', ${attempt})`,
  );
  await dataSource.query(`INSERT INTO effects (stage, n, token, worker, attempt) VALUES ${rows.join(', ')}`);
}

export async function runWorker(
  providers: Type[],
  options: Partial<MessageDrivenModuleOptions> = {},
  beforeStart: (container: MessageDrivenContainer) => void = () => {},
): Promise<void> {
  process.on('disconnect', die);
  process.on('message', async ([question, kind]: string[]) => report(kind, await answers[question]()));
  if (settings.sabotage) SABOTAGES[settings.sabotage]();
  await dataSource.initialize();

  class WorkerModule {
    constructor(container: MessageDrivenContainer) {
      answers.endpoints = () => container.endpoints();
      beforeStart(container);
    }

    onApplicationShutdown = () => dataSource.destroy();
  }
  Inject(MessageDrivenContainer)(WorkerModule, undefined, 0);
  const messaging = MessageDrivenModule.forRoot({
    url: settings.url,
    dataSource,
    application: 'workers',
    ...options,
  });
  Module({ imports: [messaging], providers })(WorkerModule);

  const logger = new ConsoleLogger({ colors: false, logLevels: ['warn', 'error'] });
  const application = await NestFactory.createApplicationContext(WorkerModule, { logger });
  application.enableShutdownHooks();
  report('ready');
}
