import type { Brokers, NamedBrokerStatus } from '../broker/brokers.js';
import type { InDoubtTransaction, Transactions, TransactionsStatus } from '../transaction/transactions.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';
import type { EndpointStatus } from './endpoint-status.js';
import type { Endpoints } from './endpoints.js';
import type { ContainerEvents, EventListener, MessageDrivenEvents } from './events.js';

export const LARGEST_POOL = 10_000;

export interface ContainerParts {
  readonly endpoints: Endpoints;
  readonly brokers: Brokers;
  readonly events: ContainerEvents;
  readonly transactions: Transactions | undefined;
  readonly partition: string | undefined;
}

/** Shows and steers the endpoints of this process. */
export class MessageDrivenContainer {
  readonly #parts: ContainerParts;

  constructor(parts: ContainerParts) {
    this.#parts = parts;
  }

  /** The partition that this process consumes. */
  get partition(): string | undefined {
    return this.#parts.partition;
  }

  endpoints(): EndpointStatus[] {
    return this.#parts.endpoints.all.map((endpoint) => endpoint.status());
  }

  endpoint(name: string): EndpointStatus {
    return this.#parts.endpoints.get(name).status();
  }

  connections(): NamedBrokerStatus[] {
    return this.#parts.brokers.statuses();
  }

  /** Resolves when the running handlers have finished, and the broker has the other messages back. */
  async pause(name: string): Promise<void> {
    await this.#change(name, () => this.#parts.endpoints.get(name).want('pause'));
  }

  async resume(name: string): Promise<void> {
    await this.#change(name, () => this.#parts.endpoints.get(name).want('run'));
  }

  /** Sets `maxPoolSize` until the process ends. No running handler is interrupted. */
  async resize(name: string, size: number): Promise<void> {
    const endpoint = this.#parts.endpoints.get(name);
    if (!Number.isInteger(size) || size < 1 || size > LARGEST_POOL) {
      throw new RangeError(
        `Endpoint "${name}" can't have a pool of ${size}. Give a whole number from 1 to ${LARGEST_POOL}, or pause it.`,
      );
    }
    await this.#change(name, () => endpoint.resize(size));
  }

  /** Commits whose outgoing messages the broker has not confirmed yet, the oldest first. */
  async inDoubt(): Promise<InDoubtTransaction[]> {
    return (await UnitOfWork.outside(() => this.#parts.transactions?.inDoubt())) ?? [];
  }

  /** Sends what is in doubt now, and resolves to the number of messages that the broker confirmed. */
  async recover(): Promise<number> {
    return (await UnitOfWork.outside(() => this.#parts.transactions?.recover())) ?? 0;
  }

  /** Undefined without a data source. */
  async transactions(): Promise<TransactionsStatus | undefined> {
    return UnitOfWork.outside(() => this.#parts.transactions?.status());
  }

  /** Returns the function that removes the listener. */
  on<Name extends keyof MessageDrivenEvents>(name: Name, listener: EventListener<Name>): () => void {
    return this.#parts.events.on(name, listener);
  }

  /** A change may wait for the endpoint's handlers, so one of them can't wait for it in turn. */
  #change(name: string, change: () => Promise<void>): Promise<void> | undefined {
    const fromOwnHandler = UnitOfWork.enclosing()?.endpoint === name;
    const changed = UnitOfWork.outside(change);
    return fromOwnHandler ? undefined : changed;
  }
}
