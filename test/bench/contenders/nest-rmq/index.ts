import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Ctx, EventPattern, Payload, type RmqContext, Transport } from '@nestjs/microservices';
import type { Order } from '../../order.js';
import type { Prepare } from '../contender.js';

/** Nest's own transport for RabbitMQ, over AMQP, with manual acknowledgements. */
export const prepare: Prepare = async ({ server, queue, prefetch = 1000 }, tally) => {
  @Controller()
  class Orders {
    @EventPattern<string>('order')
    handle(@Payload() order: Order, @Ctx() context: RmqContext): void {
      void tally.handle(order);
      context.getChannelRef().ack(context.getMessage());
    }
  }

  @Module({ controllers: [Orders] })
  class Application {}

  const application = await NestFactory.createMicroservice(Application, {
    logger: false,
    transport: Transport.RMQ,
    options: {
      ...{ urls: [server.amqpUrl!], queue, queueOptions: { durable: true } },
      ...{ noAck: false, prefetchCount: prefetch },
    },
  });
  return { start: () => application.listen(), stop: () => application.close() };
};
