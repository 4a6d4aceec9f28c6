import type { INestApplication } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { MessageDrivenHarness, MessageDrivenTestingModule } from 'nestjs-message-driven/testing';
import { AppModule } from '../src/app.module.js';
import { InvoicesController } from '../src/invoices/invoices.controller.js';
import { OrdersController } from '../src/orders/orders.controller.js';
import { PaymentGateway } from '../src/payments/payment.gateway.js';
import { SalesController } from '../src/sales/sales.controller.js';

// The harness replaces the broker, but the database is the test's to choose.
delete process.env.DATABASE_URL;

const coffee = { id: 'order-1', product: 'coffee', amount: 12.5 };

describe('the order service', () => {
  let app: INestApplication;
  let harness: MessageDrivenHarness;
  const invoices = async () => (await app.get(InvoicesController).list()).latest;

  beforeEach(async () => {
    const module = await Test.createTestingModule({
      imports: [AppModule, MessageDrivenTestingModule],
    }).compile();
    app = await module.createNestApplication({ logger: false }).init();
    harness = app.get(MessageDrivenHarness);
  });

  afterEach(() => app.close());

  it('invoices an order and asks for its payment', async () => {
    const outcome = await harness.deliver('orders', coffee);

    expect(outcome.status).toBe('completed');
    expect(await invoices()).toMatchObject([{ orderId: 'order-1', cents: 1250 }]);
    expect(harness.sent('payments')).toMatchObject([{ body: { orderId: 'order-1', cents: 1250 } }]);
  });

  it('invoices an order once, however often it comes', async () => {
    await harness.deliver('orders', coffee);
    const again = await harness.deliver('orders', coffee);

    expect(again.status).toBe('duplicate');
    expect(await invoices()).toHaveLength(1);
  });

  it('gives up on a bad order at once', async () => {
    const outcome = await harness.deliver('orders', { ...coffee, amount: -3 });

    expect(outcome).toMatchObject({ status: 'dead', attempts: 1 });
    expect(harness.dead()).toMatchObject([
      { destination: 'orders.dead', error: expect.stringContaining('amount') },
    ]);
    expect(await invoices()).toEqual([]);
  });

  it('charges a flaky card a second later', async () => {
    await harness.send('orders', { ...coffee, card: 'flaky' });
    await harness.idle();
    expect(await invoices()).toMatchObject([{ paid: false }]);

    await harness.advance(1000);
    expect(await invoices()).toMatchObject([{ paid: true }]);
    expect(harness.sent('/topic/sales')).toHaveLength(1);
  });

  it('announces no sale while the gateway stays down', async () => {
    app.get(PaymentGateway).charge = () => Promise.reject(new Error('Connection refused'));

    await harness.send('orders', coffee);
    await harness.settle();

    expect(harness.dead('PaymentBean')).toMatchObject([{ attempts: 4, error: 'Connection refused' }]);
    expect(harness.sent('/topic/sales')).toEqual([]);
    expect(await invoices()).toMatchObject([{ paid: false }]);
  });

  it('adds up the sales of each product', async () => {
    await harness.send('orders', coffee);
    await harness.send('orders', { id: 2, product: 'tea', amount: 8 });
    await harness.settle();
    await harness.send('orders', { id: 3, product: 'Coffee', amount: 0.1 });
    await harness.settle();

    expect(await app.get(SalesController).bestSellers()).toEqual([
      { product: 'coffee', orders: 2, cents: 1260 },
      { product: 'tea', orders: 1, cents: 800 },
    ]);
  });

  it("keeps the test lab's orders out of production", async () => {
    await app.get(OrdersController).place({ ...coffee, id: 'from-the-lab' }, '10.20.3.4');
    await app.get(OrdersController).place({ ...coffee, id: 'from-here' }, '127.0.0.1');
    await harness.idle();

    expect(harness.sent('orders').map(({ destination }) => destination)).toEqual([
      'orders.development',
      'orders',
    ]);
    expect(await invoices()).toMatchObject([{ orderId: 'from-here' }]);
  });
});
