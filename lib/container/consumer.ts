import type { Subscription, SubscriptionRequest, SubscriptionState } from '../broker/broker.js';
import { HEADER } from '../message/header-names.js';
import type { EndpointScope } from './endpoint-scope.js';
import type { DatabaseOutage } from './failure/database-outage.js';
import { Intake } from './intake.js';
import type { Schedule } from './scheduling/schedule.js';
import { Window } from './window.js';

/** One subscription of an endpoint. Each of its connections gets an intake of its own. */
export class Consumer {
  /** Undefined until the broker has answered. */
  state: SubscriptionState | undefined;
  intake: Intake;
  private readonly subscription: Subscription;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly scope: EndpointScope,
    readonly prefetch: number,
    private readonly schedule: Schedule,
    private readonly outage: DatabaseOutage,
    onChange: () => void,
  ) {
    this.intake = this.newIntake();
    this.subscription = scope.brokers.get(scope.settings.broker).subscribe(requestOf(scope, prefetch), {
      onDelivery: (delivery) => this.intake.receive(delivery),
      onState: (state) => {
        if (this.closing) return;
        if (state.state !== 'active') {
          this.giveBack();
          this.intake = this.newIntake();
        }
        this.state = state;
        onChange();
      },
    });
  }

  get closed(): boolean {
    return this.closing !== undefined;
  }

  close(): Promise<void> {
    if (!this.closing) this.giveBack();
    return (this.closing ??= this.subscription.close());
  }

  private newIntake(): Intake {
    const throttle = (throttled: boolean): void => this.subscription.throttle(throttled);
    const window = new Window(this.prefetch, this.scope.settings.maxHeldBytes, throttle);
    return new Intake(this.scope, window, this.outage, (job) => this.schedule.add(job));
  }

  private giveBack(): void {
    this.intake.close();
    this.schedule.dropWaiting();
  }
}

export function needsFeed({ settings, brokers }: EndpointScope): boolean {
  const { address, selector, broker } = settings;
  return address.kind === 'subscription' && Boolean(brokers.get(broker).traits?.needsFeed(address, selector));
}

function requestOf(scope: EndpointScope, prefetch: number): SubscriptionRequest {
  const { name, address, selector, batch, feedsAddress } = scope.settings;
  if (feedsAddress && address.kind === 'subscription') {
    return { source: { kind: 'feed', of: address }, selector, prefetch };
  }
  const request = { source: address, prefetch, batchSize: batch && Math.min(batch.completionSize, prefetch) };
  if (selector === undefined || needsFeed(scope)) return request;
  // A copy's properties are all strings, so it may no longer match the selector that its original matched.
  // A subscription's filter outlives the endpoint's name, and no other endpoint's copies come its way.
  const ours = address.kind === 'subscription' ? 'IS NOT NULL' : `= '${name.replaceAll("'", "''")}'`;
  return { ...request, selector: `(${selector}) OR ${HEADER.endpoint} ${ours}` };
}
