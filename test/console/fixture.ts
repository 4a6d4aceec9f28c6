import {
  type CanActivate,
  type ExecutionContext,
  type INestApplication,
  Inject,
  Injectable,
  Module,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { constants, runInThisContext } from 'node:vm';
import { MessageDrivenConsoleModule, type MessageDrivenConsoleOptions } from '../../lib/console/index.js';
import {
  DeadMessages,
  MessageDrivenContainer,
  MessageDrivenModule,
  MessageProducer,
  NonRetryableError,
} from '../../lib/index.js';
import { bean } from '../support/application.js';
import { closeDatabases, freshDatabase } from '../support/database.js';
import { uniqueName } from '../support/unique-name.js';
import { until } from '../support/until.js';

// Fastify's plugins `require` ES modules, which Node can do and Jest can't before Node 24.9.
const { FastifyAdapter }: typeof import('@nestjs/platform-fastify') = await runInThisContext(
  "import('@nestjs/platform-fastify')",
  { importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER },
);

const PLATFORMS = { express: ExpressAdapter, fastify: FastifyAdapter };
export const COOKIE = 'pass=let-me-in';

@Module({ providers: [{ provide: 'cookie', useValue: COOKIE }], exports: ['cookie'] })
class SecretsModule {}

@Injectable()
class CookieGuard implements CanActivate {
  constructor(@Inject('cookie') private readonly cookie: string) {}

  canActivate(context: ExecutionContext) {
    return context.switchToHttp().getRequest().headers.cookie === this.cookie;
  }
}

const running: INestApplication[] = [];

/** Pass it to `afterEach`. */
export async function closeShops(): Promise<void> {
  await Promise.all(running.splice(0).map((nest) => nest.close()));
  await closeDatabases();
}

interface ShopOptions extends Partial<MessageDrivenConsoleOptions> {
  platform?: keyof typeof PLATFORMS;
  /** Where the console is expected. */
  at?: string;
  configure?: (nest: INestApplication) => unknown;
  more?: Parameters<typeof Module>[0];
}

/** An application with the console, whose `OrderBean` fails until `fixed` is set. */
export async function startShop(options: ShopOptions = {}) {
  const { platform = 'express', at = '/message-driven', configure, more, ...console } = options;
  const database = await freshDatabase();
  const orders = uniqueName();
  const faults = { fixed: false };
  const OrderBean = bean('OrderBean', { destination: orders }, async (order) => {
    if (!faults.fixed) throw new NonRetryableError(`No price for ${order.product}`);
    await database.apply(order.n);
  });

  @Module({
    imports: [
      MessageDrivenModule.forRoot({ url: 'memory://', ...database.settings }),
      MessageDrivenConsoleModule.forRoot({ guard: CookieGuard, imports: [SecretsModule], ...console }),
      ...(more?.imports ?? []),
    ],
    providers: [OrderBean, ...(more?.providers ?? [])],
  })
  class ShopModule {}

  const nest = await NestFactory.create(ShopModule, new PLATFORMS[platform](), {
    logger: false,
    abortOnError: false,
    forceCloseConnections: true,
  });
  running.push(nest);
  await configure?.(nest);
  await nest.listen(0, '127.0.0.1');

  const origin = await nest.getUrl();
  const container = nest.get(MessageDrivenContainer);
  const producer = nest.get(MessageProducer);
  const get = (path: string, headers = {}) =>
    fetch(origin + at + path, { headers: { cookie: COOKIE, ...headers } });
  const post = (name: string, body: object = {}, headers = {}) =>
    fetch(`${origin}${at}/api/${name}`, {
      method: 'POST',
      headers: { cookie: COOKIE, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });

  /** Sends orders, whose ids are `order-1` and so on, and waits until they are dead. */
  async function kill(...bodies: unknown[]) {
    const dead = () => container.endpoint('OrderBean').counts.dead;
    for (const body of bodies) {
      const number = dead() + 1;
      await producer.send(orders, body, { id: `order-${number}`, headers: { note: '<b>rush</b>' } });
      await until(() => dead() === number, { interval: 1 });
    }
  }

  const read = async (path: string): Promise<any> => (await get(`/api/${path}`)).json();
  const dead = nest.get(DeadMessages);
  return {
    origin,
    url: origin + at,
    database,
    orders,
    faults,
    container,
    producer,
    dead,
    get,
    post,
    read,
    kill,
  };
}

/** A replay that has put back seven messages, and goes on until it is cancelled. */
export const endlessReplay: DeadMessages['replay'] = (_endpoint, _ids, options) => {
  options?.onProgress?.(7);
  return new Promise((resolve) => options?.signal?.addEventListener('abort', () => resolve(7)));
};
