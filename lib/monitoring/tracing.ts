import {
  type Attributes,
  context,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import type { Brokers } from '../broker/brokers.js';
import { describeError } from '../common/describe-error.js';
import type { Handler } from '../container/delivery/message-context.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import { HEADER } from '../message/header-names.js';
import type { MessageHeaders, OutgoingMessage } from '../message/message.js';
import { ENDPOINT_ATTRIBUTE, INSTRUMENTATION_SCOPE, operationAttributes } from './semantic-conventions.js';

/**
 * Send and process spans. The trace context is a header like any other, so it passes through the log, and
 * into each copy that is redelivered, dead-lettered or replayed.
 */
export class Tracing {
  private constructor(
    private readonly tracer: Tracer,
    private readonly brokers: Brokers,
  ) {}

  /** Undefined if no SDK is registered, so that nothing is wrapped and tracing costs nothing. */
  static ifRegistered(brokers: Brokers): Tracing | undefined {
    const provider: object = trace.getTracerProvider();
    // Until an SDK is registered, the API hands out a proxy with no one to delegate to.
    const proxy = provider as { getDelegateTracer?(name: string): Tracer | undefined };
    if (proxy.getDelegateTracer && !proxy.getDelegateTracer(INSTRUMENTATION_SCOPE)) return undefined;
    return new Tracing(trace.getTracer(INSTRUMENTATION_SCOPE), brokers);
  }

  send<Result>(
    message: OutgoingMessage,
    submit: (message: OutgoingMessage) => Result,
  ): Promise<Awaited<Result>> {
    const attributes: Attributes = {
      ...operationAttributes('send', this.brokers, message.broker, message.destination),
      'messaging.message.id': message.headers[HEADER.id],
      'messaging.message.conversation_id': message.headers['correlation-id'],
      'messaging.message.body.size': message.body.length,
    };
    const span = this.tracer.startSpan(`send ${message.destination.name}`, {
      kind: SpanKind.PRODUCER,
      attributes,
    });
    const headers = { ...message.headers };
    propagation.inject(trace.setSpan(context.active(), span), headers);
    return endAfter(span, () => submit({ ...message, headers }));
  }

  wrap(handler: Handler, { name, broker, address, batch }: EndpointSettings): Handler {
    return (input, messageContext) => {
      const { id, headers, attempt, messages } = messageContext;
      const attributes: Attributes = {
        ...operationAttributes('process', this.brokers, broker, address),
        [ENDPOINT_ATTRIBUTE]: name,
        'mdb.attempt': attempt,
        ...(batch
          ? { 'messaging.batch.message_count': messages.length }
          : { 'messaging.message.id': id, 'messaging.message.conversation_id': headers['correlation-id'] }),
      };
      const links = messages.flatMap((message) => {
        const sender = trace.getSpanContext(contextOf(message.headers));
        return sender ? { context: sender, attributes: { 'messaging.message.id': message.id } } : [];
      });
      // A batch has many senders, so it starts a trace of its own.
      const parent = batch ? ROOT_CONTEXT : contextOf(headers);
      const span = this.tracer.startSpan(
        `process ${address.name}`,
        { kind: SpanKind.CONSUMER, attributes, links },
        parent,
      );
      return endAfter(span, () =>
        context.with(trace.setSpan(parent, span), () => handler(input, messageContext)),
      );
    };
  }
}

function contextOf(headers: MessageHeaders): typeof ROOT_CONTEXT {
  return propagation.extract(ROOT_CONTEXT, headers);
}

async function endAfter<Result>(span: Span, action: () => Result): Promise<Awaited<Result>> {
  try {
    return await action();
  } catch (error) {
    const { type, message } = describeError(error);
    span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR, message });
    span.recordException(error instanceof Error ? error : { name: type, message });
    throw error;
  } finally {
    span.end();
  }
}
