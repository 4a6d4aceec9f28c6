import { ParseArrayPipe, ParseIntPipe, UsePipes, ValidationPipe } from '@nestjs/common';
import { Ctx, Payload, RpcException } from '@nestjs/microservices';
import { z } from 'zod';
import { type MessageContext, MessageDriven, MessageHeader } from '../../lib/index.js';
import { closeApplications } from '../support/application.js';
import { range } from '../support/gate.js';
import { OrderDto, start } from './fixture.js';

afterEach(closeApplications);

const REASONS = 'sku must be a string; quantity must not be less than 1';

describe('parameters', () => {
  it('fills @Payload, @Ctx and @MessageHeader in any order', async () => {
    class Bean {
      @MessageDriven('orders')
      handle(
        @MessageHeader('X-Count', ParseIntPipe) count: number,
        @Ctx() context: MessageContext,
        @Payload('sku') sku: string,
        @Payload() order: object,
        @Payload('constructor') inherited: unknown,
        @MessageHeader('absent') absent?: string,
      ) {
        return { count, attempt: context.attempt, sku, order, inherited: typeof inherited, absent };
      }
    }
    const { producer } = await start([Bean]);
    expect(await producer.request('orders', { sku: 'a' }, { headers: { 'x-count': 7 } })).toEqual({
      count: 7,
      attempt: 1,
      sku: 'a',
      order: { sku: 'a' },
      inherited: 'undefined',
    });
  });

  it('leaves the body and the context in their places when they have no decorator', async () => {
    @MessageDriven('orders')
    class Bean {
      onMessage(body: string, context: MessageContext, @MessageHeader('region') region: string) {
        return [body, context.endpoint, region];
      }
    }
    const { producer } = await start([Bean]);
    expect(await producer.request('orders', 'a', { headers: { region: 'eu' } })).toEqual(['a', 'Bean', 'eu']);
  });
});

describe('validation', () => {
  it('transforms a valid body, and dead-letters an invalid one at once with its constraints', async () => {
    const seen: unknown[] = [];
    @MessageDriven('orders')
    class Bean {
      @UsePipes(new ValidationPipe({ transform: true }))
      onMessage(order: OrderDto) {
        seen.push(order);
      }
    }
    const { producer, settled, deadHeaders } = await start([Bean]);
    await producer.send('orders', { quantity: 0 });
    await producer.send('orders', { sku: 'a', quantity: 1 });
    await settled('Bean', 2);
    expect(seen).toEqual([expect.any(OrderDto)]);
    expect(await deadHeaders()).toMatchObject([
      { mdb_error: REASONS, mdb_error_type: 'BadRequestException', mdb_attempts: '1' },
    ]);
  });

  const schema = z.object({ sku: z.string('sku must be a string') });
  it.each([
    ['a list', new ValidationPipe({ exceptionFactory: (errors) => errors })],
    ['an RpcException', new ValidationPipe({ exceptionFactory: (errors) => new RpcException(errors) })],
    ['a ZodError', { transform: (value: unknown) => schema.parse(value) }],
  ])('finds the reason in %s', async (_, pipe) => {
    @MessageDriven('orders')
    class Bean {
      onMessage(@Payload(pipe) _order: OrderDto) {}
    }
    const { producer, deadHeaders } = await start([Bean]);
    await producer.send('orders', { quantity: 1 });
    expect(await deadHeaders()).toMatchObject([
      { mdb_error: expect.stringContaining('sku must be a string'), mdb_attempts: '1' },
    ]);
  });

  it('redelivers when a pipe merely fails', async () => {
    @MessageDriven('orders')
    @UsePipes({ transform: () => Promise.reject(new Error('the catalogue is down')) })
    class Bean {
      onMessage() {}
    }
    const { producer, deadHeaders } = await start([Bean]);
    await producer.send('orders', {});
    expect(await deadHeaders()).toMatchObject([{ mdb_error: 'the catalogue is down', mdb_attempts: '3' }]);
  });

  it('refuses to start with a ValidationPipe that would check nothing', async () => {
    @MessageDriven('orders')
    @UsePipes(ValidationPipe)
    class Unrecorded {
      onMessage(_order: OrderDto) {}
    }
    @MessageDriven('orders', { batch: {} })
    class Batch {
      @UsePipes(ValidationPipe)
      onMessage(_orders: OrderDto[]) {}
    }
    await expect(start([Unrecorded])).rejects.toThrow(/"Unrecorded".*Put @UsePipes\(\) on the method/);
    await expect(start([Batch])).rejects.toThrow(/"Batch".*expectedType/);
  });

  it.each([
    ['ValidationPipe', new ValidationPipe({ expectedType: OrderDto, transform: true })],
    ['ParseArrayPipe', new ParseArrayPipe({ items: OrderDto })],
  ])('dead-letters only the invalid messages of a batch, with %s', async (_, pipe) => {
    const seen: OrderDto[] = [];
    @MessageDriven('orders', { batch: { completionSize: 10 } })
    @UsePipes(pipe)
    class Bean {
      onMessage(orders: OrderDto[]) {
        seen.push(...orders);
      }
    }
    const { producer, settled, deadHeaders } = await start([Bean]);
    const bodies = range(10).map((n) => (n % 5 === 3 ? { quantity: 0 } : { sku: `${n}`, quantity: 1 }));
    await Promise.all(bodies.map((body) => producer.send('orders', body)));
    expect(await settled('Bean', 10)).toMatchObject({ completed: 8, dead: 2, redelivered: 0 });
    expect(seen.map(({ sku }) => sku).sort()).toEqual([...'01245679']);
    expect(seen.every((order) => order instanceof OrderDto)).toBe(true);
    expect(await deadHeaders(2)).toMatchObject([{ mdb_error: REASONS }, { mdb_error: REASONS }]);
  });

  it('validates each body before it is folded', async () => {
    let total = 0;
    const aggregationStrategy = (sum = 0, order: OrderDto) => sum + order.sku.length;
    @MessageDriven('orders', { batch: { completionSize: 3, aggregationStrategy } })
    @UsePipes(new ValidationPipe({ expectedType: OrderDto }))
    class Bean {
      onMessage(sum: number) {
        total += sum;
      }
    }
    const { producer, settled, deadHeaders } = await start([Bean]);
    for (const sku of ['a', undefined, 'bc']) await producer.send('orders', { sku, quantity: 1 });
    await settled('Bean', 3);
    expect(total).toBe(3);
    expect(await deadHeaders()).toMatchObject([{ mdb_error: 'sku must be a string', mdb_attempts: '1' }]);
  });
});
