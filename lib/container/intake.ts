import type { Delivery } from '../broker/broker.js';
import { formatAddress } from '../message/address.js';
import { HEADER } from '../message/header-names.js';
import { DEFAULT_BROKER } from '../message/message.js';
import { longestHold } from './ack-deadline.js';
import { Collector } from './batch/collector.js';
import type { EndpointScope } from './endpoint-scope.js';
import type { EndpointSettings } from './endpoint-settings.js';
import type { DatabaseOutage } from './failure/database-outage.js';
import type { Verdict } from './failure/verdict.js';
import { HeldMessage } from './held-message.js';
import { Job } from './scheduling/job.js';
import type { Window } from './window.js';

const OPAQUE = 'it has no body, so it may be a Java MapMessage or ObjectMessage, which STOMP does not carry';
const OPAQUE_FIX =
  'Send a TextMessage or BytesMessage, or set the option "body" if empty messages are expected';

/** Turns one connection's deliveries into jobs, in the order in which they came. */
export class Intake {
  private readonly source: string;
  private readonly collector: Collector | undefined;
  /** Redelivered messages whose history is being looked up, and all that came after them. */
  private unrecalled: HeldMessage[] = [];
  private recalling = false;
  /** Messages that only stay whole by staying unacknowledged. Each takes a place in the broker's window. */
  private stranded = 0;

  constructor(
    private readonly scope: EndpointScope,
    readonly window: Window,
    private readonly outage: DatabaseOutage,
    private readonly onJob: (job: Job) => void,
  ) {
    const { settings, clock } = scope;
    this.source = sourceInLog(settings);
    this.collector = settings.batch && new Collector(settings.batch, clock, longestHold(scope), onJob);
  }

  get busy(): boolean {
    return this.recalling;
  }

  get problem(): string | undefined {
    if (this.stranded * 2 < this.window.prefetch) return undefined;
    return (
      `${this.stranded} messages that may be a Java MapMessage or ObjectMessage are left on the queue, ` +
      `and ${this.window.prefetch} block it. Pause the endpoint, and take them off with a JMS client. ${OPAQUE_FIX}.`
    );
  }

  receive(delivery: Delivery): void {
    if (!this.window.open) return;
    if (delivery.headers[HEADER.marker] !== undefined) return delivery.ack();
    const { settings, statistics, clock } = this.scope;
    statistics.counts.received++;
    const opaque = delivery.opaque && settings.body === undefined;
    if (opaque && delivery.abandon()) return this.reportAbandoned(delivery);
    if (opaque && delivery.irreplaceable) return this.strand(delivery);

    const message = new HeldMessage(delivery, this.source, this.window, settings, clock.now());
    const verdict: Verdict | undefined = opaque
      ? { reason: 'undecodable', error: new TypeError(`${OPAQUE}. ${OPAQUE_FIX}`) }
      : message.read();
    if (verdict) return this.onJob(Object.assign(new Job([message]), { verdict, company: 1 }));

    if (!this.recalling && !message.redelivered) return this.admit(message);
    this.unrecalled.push(message);
    if (!this.recalling) void this.recall();
  }

  close(): void {
    this.window.close();
    this.collector?.clear();
  }

  private admit(message: HeldMessage): void {
    if (!this.collector) this.onJob(new Job([message]));
    else if (this.window.prefetch === 1) this.collector.addAlone(message);
    else this.collector.add(message);
  }

  private async recall(): Promise<void> {
    this.recalling = true;
    while (this.window.open && this.unrecalled.length > 0) {
      const messages = this.unrecalled;
      this.unrecalled = [];
      try {
        await this.loadHistories(messages.filter(({ redelivered }) => redelivered));
      } catch {
        this.unrecalled = messages.concat(this.unrecalled);
        await this.outage.report();
        continue;
      }
      for (const message of messages) if (this.window.open) this.admit(message);
    }
    this.recalling = false;
  }

  private async loadHistories(messages: HeldMessage[]): Promise<void> {
    const histories = messages.length > 0 ? await this.scope.log.recall(messages) : [];
    for (const [index, message] of messages.entries()) {
      const { attempts = 0, crashes = 0 } = histories[index] ?? {};
      message.attempts = Math.max(message.attempts, attempts);
      message.crashes = crashes;
      message.remembered = attempts + crashes > 0;
    }
  }

  private strand({ brokerId }: Delivery): void {
    const { events, settings } = this.scope;
    this.stranded++;
    const message = `message ${brokerId} is left on its queue, unacknowledged: ${OPAQUE}. ${OPAQUE_FIX}.`;
    events.emit('warning', { endpoint: settings.name, message });
  }

  private reportAbandoned({ brokerId }: Delivery): void {
    const { statistics, events, settings } = this.scope;
    statistics.counts.dead++;
    const message = `message ${brokerId} is left to the broker's own dead queue: ${OPAQUE}. ${OPAQUE_FIX}.`;
    events.emit('warning', { endpoint: settings.name, message });
  }
}

/** A stored format. It names the queue or subscription, so that renaming a class lets no duplicate through. */
function sourceInLog({ address, broker }: EndpointSettings): string {
  const subscription = address.kind === 'subscription' ? `#${address.subscription}` : '';
  return `${formatAddress(address)}${subscription}${broker === DEFAULT_BROKER ? '' : `?broker=${broker}`}`;
}
