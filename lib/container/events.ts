import type { NamedBrokerStatus } from '../broker/brokers.js';
import type { DeadReason } from '../message/copies.js';
import type { OutgoingMessage } from '../message/message.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';

export type EndpointState =
  | 'starting'
  | 'running'
  | 'paused'
  /** Its broker or its database is out. It goes on by itself. */
  | 'suspended'
  | 'circuit-open'
  /** Another instance holds the durable subscription. Only a topic's mover is ever in this state. */
  | 'standby'
  /** The broker won't serve it with these options. */
  | 'failed'
  | 'stopped'
  | 'disabled';

export interface MessageDrivenEvents {
  connection: NamedBrokerStatus;
  state: { endpoint: string; destination: string; state: EndpointState; problem: string | undefined };
  /** A message is acknowledged. For a `duplicate`, the handler did not run. */
  completed: { endpoint: string; id: string; attempt: number; duplicate: boolean };
  /** An attempt failed, and the messages run again after `wait`. */
  redelivery: { endpoint: string; ids: string[]; attempt: number; wait: number; error: unknown };
  dead: {
    endpoint: string;
    id: string;
    destination: string;
    reason: DeadReason;
    attempts: number;
    error: unknown;
  };
  /** The broker has confirmed a message. */
  sent: OutgoingMessage;
  /** Something went wrong that changes no message's outcome. */
  warning: { endpoint: string | undefined; message: string };
}

type EventName = keyof MessageDrivenEvents;
export type EventListener<Name extends EventName> = (event: MessageDrivenEvents[Name]) => unknown;

/** Unlike with Node's emitter, a listener that throws can disturb neither a delivery nor another listener. */
export class ContainerEvents {
  private readonly listeners = new Map<EventName, Set<EventListener<never>>>();

  constructor(private readonly onListenerError: (name: string, error: unknown) => void) {}

  on<Name extends EventName>(name: Name, listener: EventListener<Name>): () => void {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** Lets a hot path skip building an event that no one hears. */
  has(name: EventName): boolean {
    return Boolean(this.listeners.get(name)?.size);
  }

  emit<Name extends EventName>(name: Name, event: MessageDrivenEvents[Name]): void {
    this.listeners.get(name)?.forEach((listener) => {
      new Promise((resolve) => resolve(UnitOfWork.outside(() => listener(event as never)))).catch((error) =>
        this.onListenerError(name, error),
      );
    });
  }
}
