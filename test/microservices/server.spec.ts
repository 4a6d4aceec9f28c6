import { Controller, Inject, Scope, UseFilters, UseGuards, UsePipes, ValidationPipe } from '@nestjs/common';
import {
  CONTEXT,
  Ctx,
  EventPattern,
  MessagePattern,
  Payload,
  type RequestContext,
  RpcException,
  Transport,
} from '@nestjs/microservices';
import { firstValueFrom, of, Subject, throwError } from 'rxjs';
import {
  type MessageContext,
  MessageHeader,
  NonRetryableError,
  RequestFailedError,
} from '../../lib/index.js';
import { MessageDrivenRecord } from '../../lib/microservices/index.js';
import { OrderDto } from '../pipeline/fixture.js';
import { until } from '../support/until.js';
import { clientOf, closeAll, memoryUrl, QUICK, startMicroservice } from './fixture.js';

afterEach(closeAll);

async function start(...controllers: any[]) {
  const url = memoryUrl();
  return { ...(await startMicroservice({ url, defaults: QUICK }, { controllers })), client: clientOf(url) };
}

describe('patterns', () => {
  it('answers an object pattern, whatever the order of its keys', async () => {
    @Controller()
    class Maths {
      @MessagePattern({ role: 'maths', cmd: 'sum' })
      sum(@Payload() terms: number[], @Ctx() context: MessageContext, @MessageHeader('unit') unit: string) {
        return of([terms[0] + terms[1], unit, context.destination, context.raw.toString()]);
      }

      @MessagePattern('nothing')
      nothing() {}

      @EventPattern<string>('elsewhere', Transport.KAFKA)
      elsewhere() {}
    }
    const { client, container } = await start(Maths);
    const record = new MessageDrivenRecord([1, 2], { headers: { unit: 'kg' } });
    const reply = await firstValueFrom(client.send({ cmd: 'sum', role: 'maths' }, record));
    expect(reply).toEqual([3, 'kg', 'cmd.sum.role.maths', '[1,2]']);
    expect(await firstValueFrom(client.send('nothing', {}))).toBeUndefined();
    expect(container.endpoints().map(({ name }) => name)).toEqual(['cmd.sum.role.maths', 'nothing']);
  });

  it('gives an event to every handler of its pattern, and redelivers it if any fails', async () => {
    const calls: string[] = [];
    @Controller()
    class First {
      @EventPattern<string>('orders', { maxPoolSize: 3 })
      handle(@Ctx() { attempt }: MessageContext) {
        calls.push(`first ${attempt}`);
      }
    }
    @Controller({ scope: Scope.REQUEST })
    class Second {
      constructor(@Inject(CONTEXT) private readonly request: RequestContext<unknown, any>) {}

      @EventPattern<string>('orders')
      async handle() {
        const { attempt } = this.request.getContext();
        calls.push(`second ${attempt}`);
        if (attempt === 1) throw new Error('not yet');
      }
    }
    const { client, container, completed } = await start(First, Second);
    client.emit('orders', {});
    await completed('orders', 1);
    expect(calls).toEqual(['first 1', 'second 1', 'first 2', 'second 2']);
    expect(container.endpoint('orders').pool.maxSize).toBe(3);
  });

  it('makes an endpoint of each subscription to a topic', async () => {
    @Controller()
    class Prices {
      @EventPattern<string>('/topic/prices', { subscription: 'audit' })
      audit() {}

      @EventPattern<string>('/topic/prices', { subscription: 'search' })
      search() {}
    }
    const { client, completed } = await start(Prices);
    client.emit('/topic/prices', {});
    expect(await completed('/topic/prices (audit)', 1)).toBe(true);
    expect(await completed('/topic/prices (search)', 1)).toBe(true);
  });

  it.each([
    [
      EventPattern<string>('a', { maxPoolSize: 1 }),
      EventPattern<string>('a', { maxPoolSize: 2 }),
      'disagree on "maxPoolSize"',
    ],
    [MessagePattern('a'), EventPattern<string>('a'), 'a request has one reply'],
    [EventPattern({ a: 'b' }), EventPattern<string>('a.b'), 'two different patterns'],
    [EventPattern<string>('a', { maxPoolSiz: 1 }), EventPattern<string>('b'), 'maxPoolSize'],
  ])('refuses to start with handlers that contradict (%#)', async (one, other, message) => {
    @Controller()
    class Orders {
      @one first() {}
      @other second() {}
    }
    await expect(start(Orders)).rejects.toThrow(message);
  });
});

describe('failures', () => {
  const error = new RangeError('out of stock');
  const fail = () => Promise.reject(error);

  it.each<[string, () => unknown, object[]]>([
    ['rejects', fail, []],
    ['returns a stream that fails', () => throwError(() => error), []],
    ['has an async filter that only logs', fail, [{ catch: async () => {} }]],
    ['has a filter that rewrites', fail, [{ catch: () => throwError(() => ({ status: 'error' })) }]],
    ['has a filter for HTTP', fail, [{ catch: (_, host) => host.switchToHttp().getResponse().status(500) }]],
  ])('keeps the real error of a handler that %s', async (_, handle, filters) => {
    @Controller()
    class Orders {
      @EventPattern<string>('orders')
      @UseFilters(...(filters as any[]))
      handle() {
        return handle();
      }
    }
    const { client, firstDead } = await start(Orders);
    client.emit('orders', {});
    const dead = await firstDead();
    expect(dead).toMatchObject({ reason: 'attempts-exhausted', attempts: 3 });
    expect(dead.error).toBe(error);
  });

  it('sees a stream fail from outside the handler, behind a filter that only logs', async () => {
    const stream = new Subject();
    @Controller()
    @UseFilters({ catch: async () => {} })
    class Orders {
      @EventPattern<string>('orders', { redeliveryAttempts: 0 })
      handle() {
        return stream;
      }
    }
    const { client, container } = await start(Orders);
    client.emit('orders', {});
    await until(() => stream.observed);
    stream.error(error);
    const { counts } = await until(() => {
      const status = container.endpoint('orders');
      return status.counts.dead + status.counts.completed > 0 && status;
    });
    expect(counts).toMatchObject({ dead: 1, completed: 0 });
  });

  @Controller()
  class Refusing {
    @MessagePattern('hopeless')
    hopeless() {
      throw new NonRetryableError('no such order');
    }

    @MessagePattern('answered')
    answered() {
      throw new RpcException('no credit');
    }

    @MessagePattern('invalid')
    @UsePipes(ValidationPipe)
    invalid(_order: OrderDto) {}

    @MessagePattern('guarded')
    @UseGuards({ canActivate: () => false })
    guarded() {}
  }

  it.each([
    ['hopeless', 'NonRetryableError', 'no such order'],
    ['answered', 'RpcException', 'no credit'],
    ['invalid', 'BadRequestException', 'sku must be a string'],
    ['guarded', 'RpcException', 'Forbidden resource'],
  ])('dead-letters a %s request at once, and tells the requester why', async (pattern, errorType, reason) => {
    const { client, firstDead } = await start(Refusing);
    const failure = await firstValueFrom(client.send(pattern, { quantity: 1 })).catch((thrown) => thrown);
    expect(failure).toBeInstanceOf(RequestFailedError);
    expect(failure).toMatchObject({ errorType, message: expect.stringContaining(reason) });
    expect(await firstDead()).toMatchObject({ reason: 'non-retryable', attempts: 1 });
  });
});
