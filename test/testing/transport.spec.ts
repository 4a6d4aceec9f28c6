import { Controller, Inject } from '@nestjs/common';
import { type ClientProxy, ClientsModule, EventPattern, MessagePattern } from '@nestjs/microservices';
import { Test } from '@nestjs/testing';
import { MessageDrivenContainer, MessageDrivenModule } from 'nestjs-message-driven';
import { MessageDrivenClient, MessageDrivenServer } from 'nestjs-message-driven/microservices';
import { MessageDrivenHarness, MessageDrivenTestingModule } from 'nestjs-message-driven/testing';

/** The harness never dials it. */
const url = 'stomp://127.0.0.1:1';

@Controller()
class OrdersController {
  constructor(@Inject('BILLING') private readonly billing: ClientProxy) {}

  @EventPattern('orders')
  onOrder(order: object) {
    return this.billing.emit('invoices', order);
  }

  @MessagePattern('double')
  double({ n }: { n: number }) {
    return { n: n * 2 };
  }
}

const builder = () =>
  Test.createTestingModule({
    imports: [
      MessageDrivenModule.forRoot({ url }),
      MessageDrivenTestingModule,
      ClientsModule.register([{ name: 'BILLING', customClass: MessageDrivenClient, options: { url } }]),
    ],
    controllers: [OrdersController],
  });

describe('the harness with the transport', () => {
  it('reaches pattern handlers, and records what their client sends', async () => {
    const module = await builder()
      .overrideProvider('BILLING')
      .useFactory({
        inject: [MessageDrivenContainer],
        factory: (container) => new MessageDrivenClient({ container }),
      })
      .compile();
    const app = module.createNestMicroservice({ strategy: new MessageDrivenServer({ url }), logger: false });
    try {
      await app.listen();
      const harness = app.get(MessageDrivenHarness);
      expect((await harness.deliver('orders', { id: 1 })).status).toBe('completed');
      expect(harness.sent('invoices')).toMatchObject([{ body: { id: 1 } }]);
      expect(await harness.request('double', { n: 2 })).toEqual({ n: 4 });
    } finally {
      await app.close();
    }
  });

  it('refuses a client that would reach the real broker', async () => {
    const module = await builder().compile();
    await expect(module.init()).rejects.toThrow('The MessageDrivenClient "BILLING" has its own url');
  });
});
