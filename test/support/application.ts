import { type LoggerService, Module, type ModuleMetadata, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  type EndpointOptions,
  type MessageContext,
  MessageDriven,
  MessageDrivenContainer,
  type MessageDrivenEvents,
  MessageDrivenHealthIndicator,
  MessageDrivenModule,
  type MessageDrivenModuleOptions,
  MessageProducer,
} from '../../lib/index.js';
import { until } from './until.js';

export type TestApplication = Awaited<ReturnType<typeof startApplication>>;

const running = new Set<{ close(): Promise<void> }>();

/** Pass it to `afterEach`. */
export async function closeApplications(): Promise<void> {
  await Promise.all([...running].map((application) => application.close()));
}

/** A provider named `name`, whose handler is the given function. */
export function bean(
  name: string,
  options: EndpointOptions<any, any>,
  handle: (body: any, context: MessageContext<any>, producer: MessageProducer) => unknown = () => {},
): Type {
  class Bean {
    constructor(private readonly producer: MessageProducer) {}

    onMessage(body: unknown, context: MessageContext) {
      return handle(body, context, this.producer);
    }
  }
  Object.defineProperty(Bean, 'name', { value: name });
  Reflect.defineMetadata('design:paramtypes', [MessageProducer], Bean);
  MessageDriven(options)(Bean);
  return Bean;
}

export interface Received {
  body: any;
  raw: Buffer;
  id: string;
  headers: MessageContext['headers'];
}

/** A provider that collects what reaches a destination. */
export function sink(destination: string, options: EndpointOptions<any, any> = {}) {
  const received: Received[] = [];
  const provider = bean(
    `Sink(${destination})`,
    { destination, transactional: false, maxPoolSize: 1, ...options },
    (body, { raw, id, headers }) => void received.push({ body, raw, id, headers }),
  );
  const take = (count: number) => until(() => received.length >= count && received);
  return { provider, received, take, bodies: () => received.map(({ body }) => body) };
}

export async function startApplication(
  options: MessageDrivenModuleOptions,
  providers: ModuleMetadata['providers'] = [],
  { imports = [], ...metadata }: ModuleMetadata = {},
) {
  class ApplicationModule {}
  Module({ imports: [MessageDrivenModule.forRoot(options), ...imports], providers, ...metadata })(
    ApplicationModule,
  );

  const lines: string[] = [];
  const write = (line: unknown) => void lines.push(String(line));
  const logger: LoggerService = { log: write, warn: write, error: write };
  const nest = await NestFactory.create(ApplicationModule, { logger, abortOnError: false });
  const container = nest.get(MessageDrivenContainer);

  const dead: MessageDrivenEvents['dead'][] = [];
  const redeliveries: MessageDrivenEvents['redelivery'][] = [];
  container.on('dead', (event) => dead.push(event));
  container.on('redelivery', (event) => redeliveries.push(event));
  await nest.init();

  const application = {
    nest,
    container,
    producer: nest.get(MessageProducer),
    lines,
    dead,
    redeliveries,
    health: async () => (await nest.get(MessageDrivenHealthIndicator).isHealthy('messaging')).messaging,
    /** Waits until an endpoint has acknowledged this many messages, however they ended. */
    settled: (name: string, count: number, timeout?: number) =>
      until(
        () => {
          const { counts } = container.endpoint(name);
          return counts.completed + counts.dead + counts.duplicates >= count && counts;
        },
        { timeout },
      ),
    async close() {
      if (running.delete(application)) await nest.close();
    },
  };
  running.add(application);
  return application;
}
