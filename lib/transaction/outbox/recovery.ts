import { errorMessage } from '../../common/describe-error.js';
import { BrokerUnavailableError } from '../../common/errors.js';
import { headerText } from '../../message/copies.js';
import type { OutgoingMessage } from '../../message/message.js';
import { chunks } from '../sql/chunks.js';
import type { Execute } from '../sql/dialect.js';
import type { InFlight } from './in-flight.js';
import { type Outbox, PAGE, type Selection } from './outbox.js';
import type { Entry, StoredMessage } from './stored-message.js';

export interface BrokerAccess {
  readonly send: (message: OutgoingMessage) => Promise<void>;
  readonly isUp: (broker: string) => boolean;
}

interface Pass {
  readonly eager: boolean;
  /** The brokers that seemed up and didn't answer. */
  readonly silent: Set<string>;
  confirmed: number;
}

const RECHECK = 250;

/** Sends messages from the outbox, a page at a time. Any number of passes and instances can run at once. */
export class Recovery {
  stopped = false;

  /** `onFailure` hears of each reason that is new for its message. */
  constructor(
    private readonly execute: Execute,
    private readonly outbox: Outbox,
    private readonly inFlight: InFlight,
    private readonly brokers: BrokerAccess,
    private readonly onFailure: (entries: readonly Entry[], reason: string) => void,
  ) {}

  /** Tries each selected message once, and resolves to the number confirmed. */
  async pass(selection: Selection): Promise<number> {
    const pass: Pass = { eager: selection.eager, silent: new Set(), confirmed: 0 };
    const reachable = ({ summary: { broker } }: Entry): boolean =>
      !pass.silent.has(broker) && this.brokers.isUp(broker);
    let entries: Entry[] = [];
    do {
      entries = this.stopped ? [] : await this.outbox.list(this.execute, selection, entries.at(-1));
      for (const chunk of chunks(entries.filter(reachable), PAGE.messages, PAGE.bytes, ({ size }) => size)) {
        const page = chunk.filter(reachable);
        await waitWhile(this.sendPage(page, pass), () => page.every(reachable));
      }
    } while (entries.length === PAGE.messages);
    return pass.confirmed;
  }

  private async sendPage(page: readonly Entry[], pass: Pass): Promise<void> {
    const taken = this.stopped ? [] : this.inFlight.take(page);
    if (taken.length === 0) return;
    const unsent = new Map(taken.map((entry) => [entry.transactionId + entry.ordinal, entry]));
    const failures = new Map<string, Entry[]>();
    const send = async (stored: StoredMessage): Promise<void> => {
      const key = stored.transactionId + stored.ordinal;
      try {
        await this.brokers.send(stored.message);
        unsent.delete(key);
        pass.confirmed++;
        this.inFlight.confirm([stored]);
      } catch (error) {
        if (error instanceof BrokerUnavailableError) pass.silent.add(stored.message.broker);
        const reason = headerText(errorMessage(error)) || 'The send failed';
        failures.set(reason, [...(failures.get(reason) ?? []), unsent.get(key) as Entry]);
      }
    };
    try {
      await Promise.all((await this.outbox.lease(taken, pass.eager)).map(send));
      for (const [reason, entries] of failures) {
        await this.outbox.fail(entries, reason);
        if (entries.some(({ error }) => error !== reason)) this.onFailure(entries, reason);
      }
      await this.inFlight.confirmed.flush();
    } finally {
      this.inFlight.drop([...unsent.values()]);
    }
  }
}

/** Sends to a broker that has just gone down take long to fail. They go on without holding up the pass. */
function waitWhile(sending: Promise<void>, worthwhile: () => boolean): Promise<void> {
  return new Promise<void>((resolve, reject) => {
    const timer = setInterval(() => worthwhile() || resolve(), RECHECK).unref();
    sending.finally(() => clearInterval(timer)).then(resolve, reject);
  });
}
