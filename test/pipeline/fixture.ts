import type { ModuleMetadata } from '@nestjs/common';
import { IsInt, IsString, Min } from 'class-validator';
import type { MessageDrivenModuleOptions } from '../../lib/index.js';
import { sink, startApplication } from '../support/application.js';

export class OrderDto {
  @IsString() sku!: string;
  @IsInt() @Min(1) quantity!: number;
}

/** An application on its own memory broker, which collects the dead messages of `orders`. */
export async function start(
  providers: NonNullable<ModuleMetadata['providers']>,
  options: Partial<MessageDrivenModuleOptions> = {},
  metadata?: ModuleMetadata,
) {
  const letters = sink('DLQ.orders', { globalEnhancers: false });
  const defaults = { redeliveryAttempts: 2, redeliveryInterval: 0, ...options.defaults };
  const application = await startApplication(
    { url: 'memory://', ...options, defaults },
    [...providers, letters.provider],
    metadata,
  );
  const deadHeaders = async (count = 1) => (await letters.take(count)).map(({ headers }) => headers);
  return { ...application, letters, deadHeaders };
}
