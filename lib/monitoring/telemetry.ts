import type { Brokers } from '../broker/brokers.js';
import type { Handler } from '../container/delivery/message-context.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import type { MessageDrivenContainer } from '../container/message-driven-container.js';
import type { OutgoingMessage } from '../message/message.js';
import type { SendInterceptor } from '../producer/message-producer.js';
import { Metrics } from './metrics.js';
import { Tracing } from './tracing.js';

/** OpenTelemetry, as far as an SDK was registered before the application was created. */
export class Telemetry implements SendInterceptor {
  private readonly tracing: Tracing | undefined;
  private readonly metrics: Metrics | undefined;

  constructor(brokers: Brokers, container: MessageDrivenContainer) {
    this.tracing = Tracing.ifRegistered(brokers);
    this.metrics = Metrics.ifRegistered(brokers, container);
  }

  send<Result>(
    message: OutgoingMessage,
    submit: (message: OutgoingMessage) => Result,
  ): Result | Promise<Awaited<Result>> {
    return this.tracing ? this.tracing.send(message, submit) : submit(message);
  }

  wrap(handler: Handler, settings: EndpointSettings): Handler {
    const measured = this.metrics?.wrap(handler, settings) ?? handler;
    return this.tracing?.wrap(measured, settings) ?? measured;
  }

  stop(): void {
    this.metrics?.stop();
  }
}
