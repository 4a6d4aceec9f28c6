/** A place that messages are sent to or come from, in terms that hold on every broker. */
export type Address =
  | { readonly kind: 'queue'; readonly name: string }
  /** Consuming from it gets every message while connected, and nothing otherwise. */
  | { readonly kind: 'topic'; readonly name: string }
  /** The durable queue that a cluster shares on a topic. A send to it reaches this subscription alone. */
  | { readonly kind: 'subscription'; readonly name: string; readonly subscription: string }
  /** A destination in the broker's own terms, such as `/exchange/orders/eu`. It starts with a slash. */
  | { readonly kind: 'native'; readonly name: string };

export type SubscriptionAddress = Extract<Address, { kind: 'subscription' }>;

/** The address as a user would write it. */
export function formatAddress(address: Address): string {
  return address.kind === 'queue' || address.kind === 'native' ? address.name : `/topic/${address.name}`;
}

/** The address with its prefix, as a frame or a `reply-to` has it. */
export function pathOf({ kind, name }: Address): string {
  return kind === 'native' ? name : kind === 'queue' ? `/queue/${name}` : `/topic/${name}`;
}
