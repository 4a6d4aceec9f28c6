import { Logger } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import {
  type MessageContext,
  MessageDriven,
  type MessageListener,
  MessageProducer,
} from 'nestjs-message-driven';
import { Repository } from 'typeorm';
import { Invoice } from '../invoices/invoice.entity.js';
import type { Payment } from '../payments/payment.js';
import { checkOrder, type Order } from './order.js';

/** Step 1: turns each order into an invoice, and asks for its payment. */
@MessageDriven<Order>({
  destination: 'orders',
  deadMessageDestination: 'orders.dead',
  body: 'json',
  // An order that is sent twice is invoiced once, whoever sends it.
  messageId: (order) => order.id,
})
export class OrderBean implements MessageListener {
  private readonly logger = new Logger(OrderBean.name);

  constructor(
    @InjectRepository(Invoice) private readonly invoices: Repository<Invoice>,
    private readonly producer: MessageProducer,
  ) {}

  async onMessage(body: unknown, context: MessageContext): Promise<void> {
    const order = checkOrder(body);
    const { id: orderId, product, card } = order;
    const cents = Math.round(order.amount * 100);

    // The insert joins the container's transaction, and the message leaves only if that commits.
    const invoice = await this.invoices.save({ orderId, product, cents });
    await this.producer.send('payments', {
      invoiceId: invoice.id,
      orderId,
      product,
      cents,
      card,
    } satisfies Payment);

    context.afterCommit(() => this.logger.log(`Order ${orderId} handled: its invoice is written`));
  }
}
