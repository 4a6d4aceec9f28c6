import { Inject, Injectable } from '@nestjs/common';
import type { PoolStatus } from '../container/endpoint-status.js';
import { MessageDrivenContainer } from '../container/message-driven-container.js';
import { type IndicatorResult, resultOf } from './health.indicator.js';

export type PoolDetails = {
  /** The endpoints where a message has waited longer than `maxWaitTime`. */
  saturated: string[];
  pools: Record<string, PoolStatus & { windowFull: boolean }>;
};

/** Always up: restarting a busy instance would only add to the backlog. */
@Injectable()
export class MessageDrivenPoolIndicator {
  constructor(@Inject(MessageDrivenContainer) private readonly container: MessageDrivenContainer) {}

  isHealthy<Key extends string>(key: Key): Promise<IndicatorResult<Key, PoolDetails>> {
    const endpoints = this.container.endpoints();
    const details: PoolDetails = {
      saturated: endpoints.filter(({ pool }) => pool.saturated).map(({ name }) => name),
      pools: Object.fromEntries(
        endpoints.map(({ name, pool, window }) => [name, { ...pool, windowFull: window.full }]),
      ),
    };
    return Promise.resolve(resultOf(key, true, details));
  }
}
