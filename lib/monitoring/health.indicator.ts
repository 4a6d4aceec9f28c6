import { Inject, Injectable } from '@nestjs/common';
import type { BrokerStatus } from '../broker/broker.js';
import type { EndpointStatus } from '../container/endpoint-status.js';
import { MessageDrivenContainer } from '../container/message-driven-container.js';
import type { TransactionsStatus } from '../transaction/transactions.js';

/** Terminus' result for one indicator. */
export type IndicatorResult<Key extends string, Details> = Record<Key, { status: 'up' | 'down' } & Details>;

export type HealthDetails = {
  /** Why it is down. */
  message?: string;
  partition?: string;
  connections: Record<string, BrokerStatus>;
  endpoints: Record<string, EndpointHealth>;
  transactions?: TransactionsStatus;
};

type EndpointHealth = Pick<EndpointStatus, 'destination' | 'state' | 'problem' | 'circuit'> & {
  windowFull: boolean;
};

/** Down for what needs attention. A pause, a backlog or an open circuit is shown, but a restart wouldn't help. */
@Injectable()
export class MessageDrivenHealthIndicator {
  constructor(@Inject(MessageDrivenContainer) private readonly container: MessageDrivenContainer) {}

  async isHealthy<Key extends string>(key: Key): Promise<IndicatorResult<Key, HealthDetails>> {
    const transactions = await this.container.transactions();
    const connections = this.container.connections();
    const endpoints = this.container.endpoints();
    const problems = [
      ...connections
        .filter(({ state }) => state !== 'connected')
        .map(({ name, state, error }) => `Broker "${name}" is ${state}${error ? `: ${error}` : '.'}`),
      ...endpoints
        .filter(({ state, problem }) => problem !== undefined || state === 'stopped')
        .map(({ name, state, problem }) => `Endpoint "${name}" is ${state}${problem ? `: ${problem}` : '.'}`),
      ...transactionProblems(transactions),
    ];
    const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : '';
    const details: HealthDetails = {
      ...(problems.length > 0 && { message: `${problems[0]}${more}` }),
      partition: this.container.partition,
      connections: Object.fromEntries(connections.map(({ name, ...status }) => [name, status])),
      endpoints: Object.fromEntries(endpoints.map((endpoint) => [endpoint.name, healthOf(endpoint)])),
      transactions,
    };
    return resultOf(key, problems.length === 0, details);
  }
}

export function resultOf<Key extends string, Details>(
  key: Key,
  up: boolean,
  details: Details,
): IndicatorResult<Key, Details> {
  return { [key]: { status: up ? 'up' : 'down', ...details } } as IndicatorResult<Key, Details>;
}

function healthOf({ destination, state, problem, circuit, window }: EndpointStatus): EndpointHealth {
  return { destination, state, problem, circuit, windowFull: window.full };
}

function transactionProblems(status: TransactionsStatus | undefined): string[] {
  if (status?.error) return [status.error];
  return status?.overdue ? [`${status.overdue} transactions are in doubt for too long. See inDoubt().`] : [];
}
