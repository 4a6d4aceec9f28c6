import { SendRefusedError } from '../common/errors.js';
import { HEADER } from '../message/header-names.js';
import type { OutgoingMessage } from '../message/message.js';
import type { Broker, BrokerStatus } from './broker.js';

export interface NamedBrokerStatus extends BrokerStatus {
  readonly name: string;
}

/** The application's brokers by name, and the one confirmed sender that every message leaves through. */
export class Brokers {
  constructor(
    private readonly byName: ReadonlyMap<string, Broker>,
    private readonly onSent: (message: OutgoingMessage, refusal?: Error) => void,
  ) {}

  get names(): string[] {
    return [...this.byName.keys()];
  }

  get(name: string): Broker {
    const broker = this.byName.get(name);
    if (broker) return broker;
    throw new SendRefusedError(`There is no broker "${name}". Use one of: ${this.names.join(', ')}.`);
  }

  isUp(name: string): boolean {
    return this.byName.get(name)?.status().state === 'connected';
  }

  statuses(): NamedBrokerStatus[] {
    return [...this.byName].map(([name, broker]) => ({ name, ...broker.status() }));
  }

  async send(message: OutgoingMessage): Promise<void> {
    try {
      await this.get(message.broker).send(message);
    } catch (error) {
      if (error instanceof SendRefusedError && isDispensable(message)) return this.onSent(message, error);
      throw error;
    }
    this.onSent(message);
  }

  async start(onChange: (status: NamedBrokerStatus) => void): Promise<void> {
    await Promise.all(
      [...this.byName].map(([name, broker]) => broker.start((status) => onChange({ name, ...status }))),
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.byName.values()].map((broker) => broker.close()));
  }
}

/**
 * A reply whose refusal must not undo or hold up the work: one to a temporary address, which goes with its
 * requester, or the mere word that a request is dead.
 */
function isDispensable({ headers, destination }: OutgoingMessage): boolean {
  const reply = headers[HEADER.reply];
  return reply === 'error' || (reply !== undefined && destination.kind !== 'queue');
}
