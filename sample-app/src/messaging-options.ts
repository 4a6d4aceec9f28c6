import type { MessageDrivenModuleOptions } from 'nestjs-message-driven';
import { DataSource } from 'typeorm';

export function messagingOptions(): MessageDrivenModuleOptions {
  return {
    url: process.env.BROKER_URL || 'memory://',

    // With a data source, a handler's writes and sends commit together, once for each message.
    dataSource: DataSource,
    application: 'order-service',

    // Orders from the test lab's network wait in "orders.development", for a cluster of their own.
    // All others go to "orders", which this process consumes.
    partitioning: {
      destinations: ['orders'],
      routes: [{ partition: 'development', from: ['10.20.0.0/16', 'fd00::/8'] }],
      default: 'production',
      queueName: (queue, partition) => (partition === 'production' ? queue : `${queue}.${partition}`),
    },
    partition: 'production',
  };
}
