import { BadRequestException, Body, Controller, HttpCode, HttpStatus, Ip, Post } from '@nestjs/common';
import { MessageProducer } from 'nestjs-message-driven';
import { randomUUID } from 'node:crypto';

@Controller('orders')
export class OrdersController {
  constructor(private readonly producer: MessageProducer) {}

  /** It leaves the checks to OrderBean, so that you can watch a bad order become a dead message. */
  @Post()
  @HttpCode(HttpStatus.ACCEPTED)
  async place(@Body() body: object | undefined, @Ip() source: string): Promise<{ id: unknown }> {
    if (!body || Array.isArray(body)) {
      throw new BadRequestException('Send one order as a JSON object, with content-type: application/json.');
    }
    const order = { id: randomUUID(), ...body };

    // Resolves when the broker has the order. The caller's address picks the partition.
    await this.producer.send('orders', order, { source });
    return { id: order.id };
  }
}
