import { Injectable, Logger } from '@nestjs/common';
import { MessageDriven } from 'nestjs-message-driven';
import type { Sale } from './payment.js';

/** Step 3: each subscription to a topic gets every sale. However many instances run, one of them handles it. */
@Injectable()
export class ReceiptBean {
  private readonly logger = new Logger(ReceiptBean.name);

  // A method can be an endpoint too. This one writes nothing, so it needs no transaction.
  @MessageDriven('/topic/sales', { subscription: 'receipts', transactional: false })
  onSale({ orderId, cents }: Sale): void {
    this.logger.log(`Receipt for order ${orderId}: ${(cents / 100).toFixed(2)}`);
  }
}
