import { Injectable } from '@nestjs/common';
import type { Payment } from './payment.js';

/** Stands in for another company's HTTP API, which is sometimes slow to answer. */
@Injectable()
export class PaymentGateway {
  private readonly timedOut = new Set<string>();

  async charge({ card }: Payment, idempotencyKey: string): Promise<void> {
    if (card !== 'flaky' || this.timedOut.delete(idempotencyKey)) return;
    this.timedOut.add(idempotencyKey);
    throw new Error('The payment gateway timed out');
  }
}
