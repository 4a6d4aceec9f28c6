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
import { PaymentGateway } from './payment.gateway.js';
import type { Payment, Sale } from './payment.js';

/** Step 2: charges the card. If that throws, the message is redelivered after 1, 5 and 30 seconds. */
@MessageDriven('payments', { redeliveryAttempts: 3, redeliveryInterval: [1000, 5000, 30_000] })
export class PaymentBean implements MessageListener<Payment> {
  private readonly logger = new Logger(PaymentBean.name);

  constructor(
    @InjectRepository(Invoice) private readonly invoices: Repository<Invoice>,
    private readonly gateway: PaymentGateway,
    private readonly producer: MessageProducer,
  ) {}

  async onMessage(payment: Payment, context: MessageContext): Promise<void> {
    const { invoiceId, orderId, product, cents } = payment;

    // Both are undone if the charge fails.
    await this.invoices.update(invoiceId, { paid: true });
    await this.producer.send('/topic/sales', { orderId, product, cents } satisfies Sale);

    // A call to the outside can't be undone, and may repeat. The message's id stays the same if it does.
    await this.gateway.charge(payment, context.id);

    if (context.attempt > 1) {
      context.afterCommit(() =>
        this.logger.log(`Order ${orderId} paid on attempt ${context.attempt}, after being redelivered`),
      );
    }
  }
}
