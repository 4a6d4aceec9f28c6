import type { Brokers } from '../broker/brokers.js';
import { ConfigurationError } from '../common/errors.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import type { Endpoints } from '../container/endpoints.js';
import { formatAddress } from '../message/address.js';
import { copyOf } from '../message/copies.js';
import { HEADER } from '../message/header-names.js';
import { travellingId } from '../message/identity.js';
import type { IncomingMessage } from '../message/message.js';
import { type DeadMessage, idOfDead } from './dead-message.js';
import { DeadQueues } from './dead-queues.js';
import { type ListOptions, Page } from './page.js';

export interface ReplayOptions {
  /** Stops the replay, which then resolves to the number so far. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (replayed: number) => void;
}

/** Lists, replays and discards what an endpoint has dead-lettered. */
export class DeadMessages {
  readonly #endpoints: Endpoints;
  readonly #brokers: Brokers;
  readonly #queues: DeadQueues;

  constructor({ endpoints, brokers }: { readonly endpoints: Endpoints; readonly brokers: Brokers }) {
    this.#endpoints = endpoints;
    this.#brokers = brokers;
    this.#queues = new DeadQueues(brokers);
  }

  /** One page, the oldest first. It consumes nothing. */
  async list(endpoint: string, options: ListOptions = {}): Promise<DeadMessage[]> {
    const { settings } = this.#endpoints.get(endpoint).scope;
    const page = new Page(settings, options);
    await this.#queues.fill(page, settings);
    return page.messages;
  }

  /** Puts these messages back on the endpoint's queue, or with no ids all but the `ambiguous`. Resolves to their number. */
  async replay(endpoint: string, ids?: readonly string[], options: ReplayOptions = {}): Promise<number> {
    const { settings } = this.#endpoints.get(endpoint).scope;
    const { name, broker, address: destination } = settings;
    const chosen = ids === undefined ? isUnambiguous : hasOneOf(ids, settings);
    let replayed = 0;
    let callersFault: { error: unknown } | undefined;
    const count = (): void => {
      replayed++;
      try {
        options.onProgress?.(replayed);
      } catch (error) {
        callersFault ??= { error };
      }
    };

    this.#checkRequeue(settings);
    await this.#queues.walk('replay', settings, {
      satisfied: () => ids?.length === 0 || options.signal?.aborted === true || callersFault !== undefined,
      visit: (message, stamp) => {
        if (!chosen(message)) return undefined;
        // The broker may have been down at the first check.
        this.#checkRequeue(settings);
        const id = travellingId(message) ?? '';
        const copy = copyOf(message, id, { broker, destination }, { ...stamp, [HEADER.endpoint]: name });
        return this.#brokers.send(copy).then(count);
      },
    });
    if (callersFault) throw callersFault.error;
    return replayed;
  }

  /** Deletes these messages for good. Resolves to their number. */
  async discard(endpoint: string, ids: readonly string[]): Promise<number> {
    const { settings } = this.#endpoints.get(endpoint).scope;
    const chosen = hasOneOf(ids, settings);
    let discarded = 0;
    await this.#queues.walk('discard', settings, {
      satisfied: () => ids.length === 0,
      visit: (message) => (chosen(message) ? Promise.resolve(void discarded++) : undefined),
    });
    return discarded;
  }

  #checkRequeue({ name, broker, address }: EndpointSettings): void {
    if (this.#brokers.get(broker).traits?.canRequeue(address) !== false) return;
    throw new ConfigurationError(
      `Endpoint "${name}" can't have a replay: a send to "${formatAddress(address)}" would reach others too. ` +
        'Have it consume a queue or a "subscription", or send the listed bodies yourself and discard them.',
    );
  }
}

function isUnambiguous({ headers }: IncomingMessage): boolean {
  return headers[HEADER.reason] !== 'ambiguous';
}

function hasOneOf(ids: readonly string[], settings: EndpointSettings): (message: IncomingMessage) => boolean {
  if (!Array.isArray(ids) || !ids.every((id) => typeof id === 'string')) {
    throw new TypeError(`Name the dead messages of endpoint "${settings.name}" by an array of their ids.`);
  }
  const wanted = new Set(ids);
  return (message) => wanted.has(idOfDead(message, settings));
}
