import type { Row } from './row.js';

export const FEATURES: Row[] = [
  {
    name: 'batch-sizes',
    title: 'Batches of 100, 1,000 and 5,000 into PostgreSQL',
    // Enough for the largest batches to overlap, as they do in a long backlog.
    settings: { work: 'insert', count: 60_000 },
    contenders: {
      'of 100': { batchSize: 100 },
      'of 1,000': { batchSize: 1000 },
      'of 5,000': { batchSize: 5000 },
    },
    targets: [
      { of: 'of 1,000', against: 'of 100', atLeast: 1 },
      { of: 'of 5,000', against: 'of 1,000', atLeast: 1 },
      // The rates are near the broker's limit, which would hide a cost of ours that grew.
      { of: 'of 1,000', against: 'of 100', figure: 'cpu', atMost: 1 },
      { of: 'of 5,000', against: 'of 1,000', figure: 'cpu', atMost: 1 },
    ],
  },
  {
    name: 'settled',
    title: 'Insert once, with five million settled records in the log',
    settings: { work: 'insert', count: 4000 },
    contenders: { none: {}, 'five million': { settled: 5_000_000 } },
    // A message may cost 20% more.
    targets: [{ of: 'five million', against: 'none', atLeast: 1 / 1.2 }],
  },
  {
    name: 'replay',
    title: 'A replay of 5,000 dead messages, and of 50,000',
    settings: { work: 'replay' },
    contenders: { '5,000': { count: 5000 }, '50,000': { count: 50_000 } },
    targets: [{ of: '50,000', against: '5,000' }],
  },
  {
    name: 'instances',
    title: '1, 2 and 4 instances, with a 10 ms handler',
    settings: { handlerTime: 10 },
    contenders: {
      one: { count: 3000 },
      two: { instances: 2, count: 6000 },
      four: { instances: 4, count: 12_000 },
    },
    targets: [
      { of: 'two', against: 'one', atLeast: 2 * 0.85 },
      { of: 'four', against: 'one', atLeast: 4 * 0.85 },
    ],
  },
  {
    name: 'ways-in',
    title: 'Each way in',
    settings: { count: 15_000 },
    contenders: {
      class: {},
      method: { wayIn: 'method' },
      'full pipeline': { wayIn: 'pipeline', count: 8000 },
      'request scope': { wayIn: 'request-scope', count: 8000 },
      '@EventPattern': { wayIn: 'event-pattern' },
      'request and reply': { work: 'request', count: 5000 },
    },
    targets: [
      ...['method', 'full pipeline', 'request scope', 'request and reply'].map((of) => ({
        of,
        against: 'class',
      })),
      { of: '@EventPattern', against: 'class', atLeast: 0.85 },
    ],
  },
  {
    name: 'monitoring',
    title: 'The cost of statistics, and of tracing',
    contenders: { ours: {}, 'no statistics': { withoutStatistics: true }, 'tracing on': { tracing: true } },
    targets: [
      { against: 'no statistics', atLeast: 0.97 },
      { of: 'tracing on', against: 'ours' },
    ],
  },
  ...(['activemq', 'artemis', 'rabbitmq'] as const).map((broker): Row => ({
    name: `topic-${broker}`,
    title: `A shared topic beside a queue, ${broker}`,
    settings: { broker, count: 10_000 },
    contenders: { queue: {}, topic: { topic: true } },
    targets: [{ of: 'topic', against: 'queue' }],
  })),
];
