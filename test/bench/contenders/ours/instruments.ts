import { Statistics } from '../../../../dist/esm/container/statistics.js';
import type { Job } from '../../job.js';

let applied: Promise<unknown> | undefined;

/** Both changes last as long as the process. */
export function instrument({ withoutStatistics, tracing }: Job): Promise<unknown> {
  return (applied ??= Promise.all([withoutStatistics && stubStatistics(), tracing && registerTracing()]));
}

/** Leaves only the plain counters, and the readings of the clock that are passed to these methods. */
function stubStatistics(): void {
  const { handlerTime } = new Statistics(undefined as never);
  const methods = [
    [Statistics.prototype, 'completed'],
    [Object.getPrototypeOf(handlerTime), 'record'],
  ];
  for (const [prototype, name] of methods) {
    if (!(name in prototype)) throw new Error(`The statistics have no "${name}" to stub.`);
    prototype[name] = () => {};
  }
}

/** Every span is sampled and batched. The exporter drops them, since its cost is not this library's. */
async function registerTracing(): Promise<void> {
  const { BatchSpanProcessor, NodeTracerProvider } = await import('@opentelemetry/sdk-trace-node');
  const processor = new BatchSpanProcessor({
    export: (_spans, done) => done({ code: 0 }),
    shutdown: async () => {},
  });
  new NodeTracerProvider({ spanProcessors: [processor] }).register();
}
