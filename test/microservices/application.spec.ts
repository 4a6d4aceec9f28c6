import { Controller, Inject, Injectable, Module } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { type ClientProxy, ClientsModule, EventPattern, MessagePattern } from '@nestjs/microservices';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { firstValueFrom } from 'rxjs';
import {
  MessageDrivenContainer,
  MessageDrivenHealthIndicator,
  MessageDrivenModule,
} from '../../lib/index.js';
import { MessageDrivenClient, MessageDrivenServer } from '../../lib/microservices/index.js';
import { Gate } from '../support/gate.js';
import { until } from '../support/until.js';
import { clientOf, closeAll, memoryUrl, QUICK, startHybrid, startMicroservice } from './fixture.js';

afterEach(closeAll);

@Controller()
class Echo {
  @MessagePattern('echo')
  echo(body: unknown) {
    return body;
  }
}

describe.each([
  ['a microservice', startMicroservice],
  ['a hybrid application', startHybrid],
])('%s', (_, start) => {
  it("shares the module's container, with its health and its options", async () => {
    const url = memoryUrl();
    const imports = [MessageDrivenModule.forRoot({ url, endpoints: { echo: { maxPoolSize: 2 } } })];
    const { nest, server } = await start({ url, defaults: QUICK }, { imports, controllers: [Echo] });
    expect(await firstValueFrom(clientOf(url).send('echo', 'a'))).toBe('a');
    expect(server.unwrap()).toBe(nest.get(MessageDrivenContainer));
    expect(server.unwrap().endpoint('echo').options).toMatchObject({ maxPoolSize: 2, ...QUICK });
    expect(await nest.get(MessageDrivenHealthIndicator).isHealthy('messaging')).toMatchObject({
      messaging: { status: 'up', endpoints: { echo: { state: 'running' } } },
    });
  });

  it("refuses options that contradict the module's", async () => {
    const imports = [MessageDrivenModule.forRoot({ url: memoryUrl() })];
    await expect(start({ url: memoryUrl() }, { imports })).rejects.toThrow('has another "url"');
    const misspelt = start({ endpoints: { ecko: {} } }, { imports, controllers: [Echo] });
    await expect(misspelt).rejects.toThrow('"ecko", which is no endpoint');
  });

  it.each([false, true])('drains before providers are destroyed (with the module: %s)', async (shared) => {
    const url = memoryUrl();
    const gate = new Gate();
    const steps: string[] = [];
    @Injectable()
    class Ledger {
      onModuleDestroy() {
        steps.push('destroyed');
      }
    }
    @Controller()
    class Orders {
      @EventPattern<string>('orders')
      async handle() {
        await gate.pass();
        steps.push('handled');
      }
    }
    const imports = shared ? [MessageDrivenModule.forRoot({ url })] : [];
    const { close, server } = await start({ url }, { imports, controllers: [Orders], providers: [Ledger] });
    server.status.subscribe((status) => steps.push(status));
    clientOf(url).emit('orders', {});
    await until(() => gate.arrived);
    const closed = close();
    await nextTurn();
    gate.open();
    await closed;
    expect(steps.slice(0, 2)).toEqual(['connected', 'handled']);
    expect(steps.slice(2).sort()).toEqual(['destroyed', 'disconnected']);
    expect(server.unwrap().endpoint('orders').counts.completed).toBe(1);
  });
});

it('listens in a hybrid application that is already running, apart from its HTTP guards', async () => {
  const url = memoryUrl();
  @Module({
    imports: [MessageDrivenModule.forRoot({ url })],
    controllers: [Echo],
    providers: [{ provide: APP_GUARD, useValue: { canActivate: () => false } }],
  })
  class ApplicationModule {}
  const nest = await (await NestFactory.create(ApplicationModule, { logger: false })).init();
  const strategy = new MessageDrivenServer();
  const hooks: string[] = [];
  strategy.setOnProcessingStartHook((_id, _context, done) => (hooks.push('start'), done()));
  strategy.setOnProcessingEndHook(() => hooks.push('end'));
  nest.connectMicroservice({ strategy });
  await nest.startAllMicroservices();
  expect(await firstValueFrom(clientOf(url).send('echo', 'a')).finally(() => nest.close())).toBe('a');
  expect(hooks).toEqual(['start', 'end']);
});

describe('a client inside a handler', () => {
  async function start(
    url: string,
    clientUrl: string,
    handle: (client: ClientProxy, run: number) => unknown,
  ) {
    const invoices: unknown[] = [];
    let runs = 0;
    @Controller()
    class Orders {
      constructor(@Inject('CLIENT') private readonly client: ClientProxy) {}

      @EventPattern<string>('orders')
      order() {
        return handle(this.client, ++runs);
      }

      @EventPattern<string>('invoices')
      invoice(body: unknown) {
        invoices.push(body);
      }
    }
    const clients = ClientsModule.register([
      { name: 'CLIENT', customClass: MessageDrivenClient, options: { url: clientUrl } },
    ]);
    const application = await startMicroservice(
      { url, defaults: QUICK },
      { imports: [clients], controllers: [Orders] },
    );
    clientOf(url).emit('orders', {});
    return { ...application, invoices };
  }

  it.each([true, false])('emits only if the handler succeeds (awaited: %s)', async (awaited) => {
    const url = memoryUrl();
    const { invoices, completed } = await start(url, url, async (client, run) => {
      const emitted = client.emit('invoices', { run });
      if (awaited) await firstValueFrom(emitted);
      if (run === 1) throw new Error('not yet');
    });
    await completed('orders', 1);
    await completed('invoices', 1);
    expect(invoices).toEqual([{ run: 2 }]);
  });

  it('fails the handler for an event that is refused and that no one awaits', async () => {
    const url = memoryUrl();
    const { firstDead } = await start(url, url, (client) => void client.emit('invoices.*', {}));
    expect(String((await firstDead()).error)).toContain('no wildcard');
  });

  it('refuses an event that a rollback could not hold back', async () => {
    const { firstDead } = await start(memoryUrl(), memoryUrl(), (client) => void client.emit('invoices', {}));
    expect(String((await firstDead()).error)).toContain('List that URL in "brokers"');
  });
});

it("lets a client use the application's container", async () => {
  const clients = ClientsModule.registerAsync([
    {
      name: 'CLIENT',
      inject: [MessageDrivenContainer],
      useFactory: (container: MessageDrivenContainer) => ({
        customClass: MessageDrivenClient,
        options: { container },
      }),
    },
  ]);
  const imports = [MessageDrivenModule.forRoot({ url: 'memory://' }), clients];
  const { nest, container } = await startMicroservice({}, { imports, controllers: [Echo] });
  const client = nest.get<MessageDrivenClient>('CLIENT');
  expect(await firstValueFrom(client.send('echo', 'a'))).toBe('a');
  expect(await firstValueFrom(client.status)).toBe('connected');
  expect(client.unwrap()).toBe(container);
});
