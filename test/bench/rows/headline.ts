import { BY_HAND, type Contender, type Row } from './row.js';

const TUNED_BY_HAND: Contender = { ...BY_HAND, tune: [{ prefetch: 200 }, { prefetch: 1000 }] };
const BARE: Contender = { program: 'bare' };
const spring = (count: number): Contender => ({
  program: 'spring',
  count,
  tune: [8, 16, 32, 64].map((poolSize) => ({ poolSize })),
});

export const HEADLINE: Row[] = [
  {
    name: 'consume-activemq',
    title: 'Consume, ActiveMQ',
    settings: { count: 30_000 },
    contenders: { ours: {}, 'by hand': TUNED_BY_HAND, 'Spring JMS': spring(10_000), 'bare socket': BARE },
    targets: [
      { against: 'by hand', atLeast: 1, aim: 1.4 },
      { against: 'Spring JMS', atLeast: 3 },
      { against: 'bare socket' },
    ],
  },
  {
    name: 'consume-rabbitmq',
    title: 'Consume, RabbitMQ',
    settings: { broker: 'rabbitmq', count: 30_000 },
    contenders: {
      ours: {},
      'by hand': TUNED_BY_HAND,
      'Nest RMQ': { ...TUNED_BY_HAND, program: 'nest-rmq' },
      'bare socket': BARE,
    },
    targets: [
      { against: 'by hand', atLeast: 1.15 },
      { against: 'Nest RMQ', aim: 1 },
      { against: 'bare socket' },
    ],
  },
  {
    name: 'forward',
    title: 'Consume and send, ActiveMQ',
    settings: { work: 'forward', count: 15_000 },
    contenders: { ours: {}, 'by hand': { ...BY_HAND, count: 8000 }, 'Spring JMS': spring(6000) },
    targets: [
      { against: 'by hand', atLeast: 2, aim: 2.5 },
      { against: 'Spring JMS', atLeast: 2.5 },
    ],
  },
  {
    name: 'insert',
    title: 'Consume and insert once, PostgreSQL',
    settings: { work: 'insert', count: 6000 },
    contenders: { ours: {}, 'by hand': BY_HAND },
    targets: [{ against: 'by hand', atLeast: 1, aim: 1.1 }],
  },
  {
    name: 'shared-commits',
    title: 'Consume and insert once, messagesPerTransaction: 100',
    settings: { work: 'insert', count: 6000 },
    contenders: {
      ours: { messagesPerTransaction: 100, count: 20_000 },
      'by hand': BY_HAND,
      'bare socket': { ...BARE, messagesPerTransaction: 100, prefetch: 1600, count: 20_000 },
    },
    targets: [{ against: 'by hand', atLeast: 2.5, aim: 3 }, { against: 'bare socket' }],
  },
  {
    name: 'batches',
    title: 'Batches of 100 into PostgreSQL',
    settings: { work: 'insert' },
    contenders: {
      ours: { batchSize: 100 },
      'by hand': { ...BY_HAND, count: 4000 },
      'stored aggregate': { ...BY_HAND, batchSize: 100, poolSize: 1, count: 800 },
    },
    targets: [
      { against: 'by hand', atLeast: 5, aim: 6.5 },
      { against: 'stored aggregate', atLeast: 20 },
    ],
  },
  {
    name: 'send',
    title: 'Confirmed sends, 100 callers at once',
    settings: { work: 'send', count: 15_000 },
    contenders: { ours: {}, 'by hand': { ...BY_HAND, count: 10_000 } },
    targets: [{ against: 'by hand', atLeast: 1.5, aim: 2 }],
  },
  {
    name: 'latency',
    title: 'One message on an idle system',
    settings: { work: 'latency', count: 1000 },
    contenders: { ours: {}, 'by hand': BY_HAND },
    targets: [
      { against: 'by hand', figure: 'p50', difference: true, atMost: 1 },
      { against: 'by hand', figure: 'p99', difference: true, atMost: 1 },
    ],
  },
  {
    name: 'memory',
    title: 'Memory while draining a backlog',
    once: true,
    // V8 shrinks an idle heap, so the two must not sit loaded through fills of different lengths.
    settings: { coldStart: true },
    contenders: { '100,000': { count: 100_000 }, '1,000,000': { count: 1_000_000 } },
    targets: [{ of: '1,000,000', against: '100,000', figure: 'peakMemory', atMost: 1.1 }],
  },
  {
    name: 'idle',
    title: '500 idle endpoints',
    once: true,
    settings: { work: 'idle', count: 500 },
    contenders: { ours: {} },
    targets: [
      { figure: 'elapsed', atMost: 2000 },
      { figure: 'idleCpu', atMost: 1 },
    ],
  },
];
