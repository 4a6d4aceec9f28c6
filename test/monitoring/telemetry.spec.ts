import { context, metrics, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { closeDatabases, freshDatabase } from '../support/database.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

class Reader extends MetricReader {
  protected async onForceFlush() {}
  protected async onShutdown() {}
}

function registerSdk() {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  return {
    spans: (name: string) => exporter.getFinishedSpans().filter((span) => span.name === name),
    async points(): Promise<Record<string, any[]>> {
      const { resourceMetrics } = await reader.collect();
      const all = resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics);
      return Object.fromEntries(all.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]));
    },
  };
}

afterEach(async () => {
  await closeApplications();
  await closeDatabases();
  for (const api of [trace, metrics, context, propagation]) api.disable();
});

describeBrokers(
  'tracing',
  ({ url, family }) => {
    it('keeps one trace through a redelivery in the log, and on to the follow-on message', async () => {
      const { spans } = registerSdk();
      const [first, second] = [uniqueName(), uniqueName()];
      const { settings } = await freshDatabase();
      const { producer } = await startApplication({ url, ...settings }, [
        sink(second).provider,
        bean('Relay', { destination: first, redeliveryInterval: 500 }, async (_, { attempt }, sender) => {
          if (attempt === 1) throw new RangeError('not yet');
          await sender.send(second, {});
        }),
      ]);

      await producer.send(first, {}, { id: 'order-1' });
      const last = await until(() => spans(`process ${second}`)[0]);

      const [[send], [failed, succeeded], [followOn]] = [
        `send ${first}`,
        `process ${first}`,
        `send ${second}`,
      ].map(spans);
      const parents = [failed, succeeded, followOn, last].map((span) => span.parentSpanContext?.spanId);
      expect(parents).toEqual([send, send, succeeded, followOn].map((span) => span.spanContext().spanId));
      expect([send.kind, failed.kind]).toEqual([SpanKind.PRODUCER, SpanKind.CONSUMER]);
      expect(failed.status).toEqual({ code: SpanStatusCode.ERROR, message: 'not yet' });
      expect(failed.attributes).toMatchObject({
        'messaging.system': family === 'artemis' ? 'activemq' : family,
        'messaging.operation.type': 'process',
        'messaging.destination.name': first,
        'messaging.message.id': 'order-1',
        'error.type': 'RangeError',
      });
    });
  },
  ['memory', 'activemq', 'artemis', 'rabbitmq'],
);

describe('OpenTelemetry', () => {
  const url = 'memory://';

  it('links a batch to each of its senders', async () => {
    const { spans } = registerSdk();
    const { producer } = await startApplication({ url }, [
      bean('Totals', { destination: 'in', batch: { completionSize: 3 } }),
    ]);

    for (const n of [1, 2, 3]) await producer.send('in', { n });
    const batch = await until(() => spans('process in')[0]);

    expect(batch.parentSpanContext).toBeUndefined();
    expect(batch.attributes['messaging.batch.message_count']).toBe(3);
    expect(batch.links.map((link) => link.context.spanId)).toEqual(
      spans('send in').map((span) => span.spanContext().spanId),
    );
  });

  it('reports counts, pool figures and durations', async () => {
    const { points } = registerSdk();
    const application = await startApplication({ url }, [
      bean('Orders', { destination: 'in', redeliveryAttempts: 1, redeliveryInterval: 0 }, (body) => {
        if (body === 'bad') throw new Error('no');
      }),
    ]);

    for (const body of ['good', 'good', 'bad']) await application.producer.send('in', body);
    await application.settled('Orders', 3);
    const collected = await points();

    const values = Object.fromEntries(
      Object.entries(collected).map(([name, [point]]) => [name, point?.value]),
    );
    expect(values).toMatchObject({
      'messaging.client.sent.messages': 3,
      'messaging.client.consumed.messages': 3,
      'messaging.process.duration': { count: 2 },
      'mdb.messages.completed': 2,
      'mdb.messages.redelivered': 1,
      'mdb.messages.dead': 1,
      'mdb.pool.free': 8,
      'mdb.pool.connections': 1,
    });
    expect(collected['mdb.pool.free'][0].attributes['mdb.endpoint']).toBe('Orders');
  });

  it('adds nothing to a message while no SDK is registered', async () => {
    const inbox = sink('in');
    const { producer } = await startApplication({ url }, [inbox.provider]);

    await producer.send('in', {});

    expect(Object.keys((await inbox.take(1))[0].headers).sort()).toEqual([
      'content-type',
      'mdb_id',
      'message-id',
    ]);
  });
});
