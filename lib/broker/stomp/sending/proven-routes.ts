import { LRUCache } from 'lru-cache';
import type { OutgoingMessage } from '../../../message/message.js';

/** The destinations that have accepted a message. */
export class ProvenRoutes {
  private readonly routes = new LRUCache<string, true>({ max: 10_000 });

  has(message: OutgoingMessage): boolean {
    return this.routes.get(routeOf(message)) ?? false;
  }

  add(message: OutgoingMessage): void {
    this.routes.set(routeOf(message), true);
  }

  delete(message: OutgoingMessage): void {
    this.routes.delete(routeOf(message));
  }

  clear(): void {
    this.routes.clear();
  }
}

/** Equal for messages that a broker routes and authorizes alike. */
export function routeOf({ destination, notBefore }: OutgoingMessage): string {
  if (destination.kind === 'queue' && notBefore === undefined) return destination.name;
  const subscription = destination.kind === 'subscription' ? destination.subscription : '';
  return `${destination.kind}\n${destination.name}\n${subscription}\n${notBefore === undefined}`;
}
