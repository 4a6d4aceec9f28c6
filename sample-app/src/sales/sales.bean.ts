import { Logger } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { type MessageContext, MessageDriven, type MessageListener } from 'nestjs-message-driven';
import { Repository } from 'typeorm';
import type { Sale } from '../payments/payment.js';
import { SalesTotal } from './sales-total.entity.js';

/** Step 4: adds up each product's sales, with one commit for up to 200 of them. */
@MessageDriven<Sale>('/topic/sales', {
  subscription: 'totals',
  batch: { completionSize: 200, completionTimeout: 2000, groupBy: (sale) => sale.product },
})
export class SalesBean implements MessageListener<Sale[]> {
  private readonly logger = new Logger(SalesBean.name);

  constructor(@InjectRepository(SalesTotal) private readonly totals: Repository<SalesTotal>) {}

  async onMessage(sales: [Sale, ...Sale[]], context: MessageContext): Promise<void> {
    const { product } = sales[0];
    const cents = sales.reduce((sum, sale) => sum + sale.cents, 0);

    // The database does the adding, since another batch of this product may be running.
    const empty = { product, orders: 0, cents: 0 };
    await this.totals
      .createQueryBuilder()
      .insert()
      .values(empty)
      .orUpdate(['product'], ['product'])
      .execute();
    await this.totals.increment({ product }, 'orders', sales.length);
    await this.totals.increment({ product }, 'cents', cents);

    context.afterCommit(() => this.logger.log(`Added a batch of ${sales.length} to the sales of ${product}`));
  }
}
