import { Controller, Inject, Injectable, Module, Scope, UseGuards } from '@nestjs/common';
import { APP_GUARD, NestFactory, REQUEST } from '@nestjs/core';
import { type MessageContext, MessageDriven, MessageDrivenModule, MessageProducer } from '../../lib/index.js';
import { closeApplications } from '../support/application.js';
import { start } from './fixture.js';

afterEach(closeApplications);

let serial = 0;

@Injectable({ scope: Scope.REQUEST })
class Tenant {
  readonly serial = ++serial;
  admitted = false;
  constructor(@Inject(REQUEST) readonly context: MessageContext) {}
}

@Injectable({ scope: Scope.TRANSIENT })
class Scratch {
  readonly serial = ++serial;
}

@Injectable({ scope: Scope.REQUEST })
class TenantGuard {
  constructor(private readonly tenant: Tenant) {}

  canActivate() {
    return (this.tenant.admitted = true);
  }
}

async function askThrice(producer: MessageProducer) {
  return Promise.all(
    ['a', 'b', 'c'].map((tenant) => producer.request<any>('orders', {}, { headers: { tenant } })),
  );
}

describe('injection scopes', () => {
  it.each(['provider', 'controller'])(
    "gives a %s each message's own request-scoped provider",
    async (role) => {
      @Controller()
      @UseGuards(TenantGuard)
      class Bean {
        constructor(private readonly tenant: Tenant) {}

        @MessageDriven('orders')
        handle(_: unknown, context: MessageContext) {
          const { serial, admitted, context: request } = this.tenant;
          return { serial, admitted, tenant: request.headers.tenant, same: request === context };
        }
      }
      const { producer } = await (role === 'provider'
        ? start([Bean, Tenant])
        : start([Tenant], {}, { controllers: [Bean] }));
      const replies = await askThrice(producer);
      expect(replies).toMatchObject([...'abc'].map((tenant) => ({ tenant, admitted: true, same: true })));
      expect(new Set(replies.map(({ serial }) => serial)).size).toBe(3);
    },
  );

  it.each([
    ['request-scoped', Scope.REQUEST, 6],
    ['transient', Scope.TRANSIENT, 6],
    ['singleton', Scope.DEFAULT, 2],
  ])('makes a %s bean and its transient provider as often as its scope says', async (_, scope, instances) => {
    @MessageDriven('orders')
    @Injectable({ scope })
    class Bean {
      readonly serial = ++serial;
      constructor(private readonly scratch: Scratch) {}

      onMessage() {
        return [this.serial, this.scratch.serial];
      }
    }
    const { producer } = await start([Bean, Scratch]);
    expect(new Set((await askThrice(producer)).flat()).size).toBe(instances);
  });

  it('applies a request-scoped global guard on request', async () => {
    @MessageDriven('orders', { globalEnhancers: ['guards'] })
    class Bean {
      constructor(private readonly tenant: Tenant) {}

      onMessage() {
        return this.tenant.admitted;
      }
    }
    const { producer } = await start([Bean, Tenant, { provide: APP_GUARD, useClass: TenantGuard }]);
    expect(await askThrice(producer)).toEqual([true, true, true]);
  });

  it('counts a constructor that throws as a failed attempt', async () => {
    @MessageDriven('orders')
    @Injectable({ scope: Scope.REQUEST })
    class Bean {
      constructor() {
        throw new RangeError('no tenant');
      }

      onMessage() {}
    }
    const { producer, deadHeaders } = await start([Bean]);
    await producer.send('orders', {});
    expect(await deadHeaders()).toMatchObject([{ mdb_error: 'no tenant', mdb_attempts: '3' }]);
  });
});

it("takes a queue's name from a configuration service, through forRootAsync", async () => {
  class Config {
    get = (key: string) => ({ URL: 'memory://', QUEUE: 'orders.eu' })[key]!;
  }
  @Module({ providers: [Config], exports: [Config] })
  class ConfigModule {}
  @MessageDriven()
  class OrderBean {
    onMessage(_: unknown, { destination }: MessageContext) {
      return destination;
    }
  }
  const messaging = MessageDrivenModule.forRootAsync({
    imports: [ConfigModule],
    inject: [Config],
    useFactory: (config: Config) => ({
      url: config.get('URL'),
      endpoints: { OrderBean: { destination: config.get('QUEUE') } },
    }),
  });
  @Module({ imports: [messaging], providers: [OrderBean] })
  class ApplicationModule {}

  const application = await NestFactory.createApplicationContext(ApplicationModule, { logger: false });
  const reply = application.get(MessageProducer).request('orders.eu', {});
  expect(await reply.finally(() => application.close())).toBe('orders.eu');
});
