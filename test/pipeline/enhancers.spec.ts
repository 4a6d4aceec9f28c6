import {
  BadRequestException,
  type CallHandler,
  Catch,
  type ExecutionContext,
  Injectable,
  ServiceUnavailableException,
  SetMetadata,
  UnauthorizedException,
  UseFilters,
  UseGuards,
  UseInterceptors,
  UsePipes,
  ValidationPipe,
} from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE, Reflector } from '@nestjs/core';
import { catchError, EMPTY, map, of, throwError, timer } from 'rxjs';
import { type MessageContext, MessageDriven, NonRetryableError } from '../../lib/index.js';
import { bean, closeApplications, sink } from '../support/application.js';
import { OrderDto, start } from './fixture.js';

afterEach(closeApplications);

@Injectable()
class RoleGuard {
  constructor(private readonly reflector: Reflector) {}

  canActivate(host: ExecutionContext) {
    const { headers } = host.switchToRpc().getContext<MessageContext>();
    return of(headers.role === this.reflector.get('role', host.getHandler()));
  }
}

function decorated(decorator: ClassDecorator, handle: Parameters<typeof bean>[2]) {
  const type = bean('Bean', { destination: 'orders' }, handle);
  decorator(type);
  return type;
}

function fail(error: Error): never {
  throw error;
}

describe('guards and interceptors', () => {
  it("runs a class's enhancers and then a method's, in Nest's order", async () => {
    const steps: string[] = [];
    const guard = (name: string) => ({ canActivate: () => steps.push(`guard ${name}`) > 0 });
    const pipe = (name: string) => ({ transform: (value: string) => (steps.push(`pipe ${name}`), value) });
    const wrap = (name: string) => ({
      intercept: async (host: ExecutionContext, next: CallHandler) => {
        steps.push(`${host.getType()} ${name}`);
        return next.handle().pipe(map((result) => `${name}(${result})`));
      },
    });
    @UseGuards(guard('class'))
    @UsePipes(pipe('class'))
    @UseInterceptors(wrap('class'))
    class Bean {
      @MessageDriven('orders')
      @UseGuards(guard('method'))
      @UsePipes(pipe('method'))
      @UseInterceptors(wrap('method'))
      async handle(body: string) {
        return timer(1).pipe(map(() => body));
      }
    }
    const { producer } = await start([Bean]);
    expect(await producer.request('orders', 'a')).toBe('class(method(a))');
    expect(steps.join()).toBe('guard class,guard method,rpc class,rpc method,pipe class,pipe method');
  });

  it.each([
    ['a class', (type: any) => type],
    ['a value', (type: any) => ({ provide: 'bean', useValue: new type() })],
  ])('asks a guard about each message of a batch, on %s', async (_, provide) => {
    const seen: string[] = [];
    @MessageDriven('orders', { batch: { completionSize: 3 } })
    @UseGuards(RoleGuard)
    class Bean {
      @SetMetadata('role', 'clerk')
      onMessage(bodies: string[]) {
        seen.push(...bodies);
      }
    }
    const { producer, settled, deadHeaders } = await start([provide(Bean)]);
    for (const role of ['clerk', 'guest', 'clerk'])
      await producer.send('orders', role, { headers: { role } });
    await settled('Bean', 3);
    expect(seen).toEqual(['clerk', 'clerk']);
    expect(await deadHeaders()).toMatchObject([
      { mdb_error: 'Forbidden resource: RoleGuard refused the message', mdb_attempts: '1' },
    ]);
  });

  it.each([
    [new UnauthorizedException('the token has expired'), '1'],
    [new ServiceUnavailableException('the directory is down'), '3'],
  ])('tells a refusal from an outage: %s', async (error, attempts) => {
    const { producer, deadHeaders } = await start([
      decorated(UseGuards({ canActivate: () => fail(error) }), () => {}),
    ]);
    await producer.send('orders', {});
    expect(await deadHeaders()).toMatchObject([{ mdb_error: error.message, mdb_attempts: attempts }]);
  });

  it("redelivers for a handler's own BadRequestException, and holds back what it sent", async () => {
    const invoices = sink('invoices');
    const passThrough = { intercept: (_: unknown, next: CallHandler) => next.handle() };
    const { producer, settled } = await start([
      invoices.provider,
      decorated(UseInterceptors(passThrough), async (_, { attempt }, sender) => {
        await sender.send('invoices', { attempt });
        if (attempt === 1) throw new BadRequestException();
        return EMPTY;
      }),
    ]);
    await producer.send('orders', {});
    expect(await settled('Bean', 1)).toMatchObject({ completed: 1 });
    await invoices.take(1);
    expect(invoices.bodies()).toEqual([{ attempt: 2 }]);
  });

  it('lets an interceptor recover', async () => {
    const recover = {
      intercept: (_: unknown, next: CallHandler) => next.handle().pipe(catchError(() => of('b'))),
    };
    const { producer } = await start([decorated(UseInterceptors(recover), () => fail(new Error('no')))]);
    expect(await producer.request('orders', 'a')).toBe('b');
  });
});

describe('exception filters', () => {
  it.each<[string, (error: unknown, host: any) => unknown]>([
    ['returns nothing', () => {}],
    ['is async', async () => {}],
    ["returns its logger's result", () => 'event-id'],
    ['returns an empty stream', () => EMPTY],
    ['is written for HTTP', (_, host) => host.switchToHttp().getResponse().status(500)],
  ])('keeps the failure when a filter %s', async (_, react) => {
    let calls = 0;
    const filter = { catch: (error: unknown, host: unknown) => (calls++, react(error, host)) };
    const { producer, deadHeaders } = await start([
      decorated(UseFilters(filter), () => fail(new RangeError('no'))),
    ]);
    await producer.send('orders', {});
    expect(await deadHeaders()).toMatchObject([
      { mdb_error: 'no', mdb_error_type: 'RangeError', mdb_attempts: '3' },
    ]);
    expect(calls).toBe(3);
  });

  it('picks a filter by @Catch, and lets it give up on the message', async () => {
    @Catch(RangeError)
    class GiveUp {
      catch(error: Error) {
        return throwError(() => new NonRetryableError(`hopeless: ${error.message}`));
      }
    }
    @Catch(SyntaxError)
    class Other {
      catch() {}
    }
    const { producer, deadHeaders } = await start([
      decorated(UseFilters(GiveUp, Other), () => throwError(() => new RangeError('no'))),
    ]);
    await producer.send('orders', {});
    expect(await deadHeaders()).toMatchObject([{ mdb_error: 'hopeless: no', mdb_attempts: '1' }]);
  });
});

describe('global enhancers', () => {
  const readRequest = (host: ExecutionContext) => host.switchToHttp().getRequest().headers.authorization;
  const globals = [
    { provide: APP_GUARD, useValue: { canActivate: readRequest } },
    { provide: APP_INTERCEPTOR, useValue: { intercept: readRequest } },
    { provide: APP_FILTER, useValue: { catch: (_: unknown, host: ExecutionContext) => readRequest(host) } },
    { provide: APP_PIPE, useValue: new ValidationPipe() },
  ];
  class Bean {
    @MessageDriven('orders', { name: 'Bean' })
    handle(order: OrderDto) {
      return order;
    }
  }

  it('leaves out those written for HTTP, and all others', async () => {
    const { producer } = await start([Bean, ...globals]);
    expect(await producer.request('orders', { quantity: 0 })).toEqual({ quantity: 0 });
  });

  it('applies the kinds that globalEnhancers lists', async () => {
    const { producer } = await start([Bean, ...globals], { defaults: { globalEnhancers: ['pipes'] } });
    await expect(producer.request('orders', { quantity: 1 })).rejects.toThrow('sku must be a string');
  });

  it("never shows an HTTP guard a message's body as its request", async () => {
    const { producer } = await start([Bean, ...globals], { endpoints: { Bean: { globalEnhancers: true } } });
    const body = { sku: 'a', quantity: 1, headers: { authorization: 'yes' } };
    await expect(producer.request('orders', body)).rejects.toThrow('calls switchToHttp()');
  });
});
