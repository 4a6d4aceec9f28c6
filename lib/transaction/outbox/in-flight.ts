import { LRUCache } from 'lru-cache';
import { Backlog } from '../backlog.js';
import type { Outbox } from './outbox.js';
import type { Place } from './stored-message.js';

const LINGER = 10;

/** The messages that this process is sending, or has sent and not yet deleted. Its recovery skips them. */
export class InFlight {
  private readonly places = new Set<string>();
  /** A transaction that began before their deletion still reads their rows. */
  private readonly justDeleted = new LRUCache<string, true>({ max: 4096 });
  readonly confirmed: Backlog<Place>;

  constructor(outbox: Outbox) {
    this.confirmed = new Backlog(async (places) => {
      await outbox.delete(places);
      for (const place of places) this.justDeleted.set(keyOf(place), true);
      this.drop(places);
    }, LINGER);
  }

  /** Takes those that aren't in flight or sent already, and returns them. */
  take<T extends Place>(places: readonly T[]): T[] {
    return places.filter((place) => {
      const key = keyOf(place);
      return !this.justDeleted.has(key) && this.places.size < this.places.add(key).size;
    });
  }

  drop(places: readonly Place[]): void {
    for (const place of places) this.places.delete(keyOf(place));
  }

  /** Deletes them in the background, without holding on to their bodies. */
  confirm(places: readonly Place[]): void {
    this.confirmed.add(places.map(({ transactionId, ordinal, size }) => ({ transactionId, ordinal, size })));
  }
}

function keyOf({ transactionId, ordinal }: Place): string {
  return transactionId + ordinal;
}
