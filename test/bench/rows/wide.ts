import { DATABASES, REAL_BROKERS } from '../../support/servers/catalog.js';
import type { Settings } from '../job.js';
import { BY_HAND, type Row } from './row.js';

type Case = [name: string, title: string, settings: Partial<Settings>];

/** Inputs that nothing was tuned to. */
const CASES: Case[] = [
  ['50b', 'Bodies of 50 B', { bodyBytes: 50 }],
  ['100kb', 'Bodies of 100 KB', { bodyBytes: 100 * 1024, count: 2000 }],
  ['5mb', 'Bodies of 5 MB', { bodyBytes: 5 * 1024 * 1024, count: 40, prefetch: 16 }],
  ['handler-0ms', 'A handler of 0 ms', {}],
  ['handler-5ms', 'A handler of 5 ms', { handlerTime: 5, count: 6000 }],
  ['handler-100ms', 'A handler of 100 ms', { handlerTime: 100, count: 480 }],
  ['failing', 'A tenth fail once', { failing: true, count: 10_000 }],
  ['failing-insert', 'A tenth fail once, inserting', { failing: true, work: 'insert', count: 3000 }],
  ['ordered', '100 ordered keys, with a 1 ms handler', { keys: 100, handlerTime: 1, count: 10_000 }],
  ['delay-consume', 'Consume, 2 ms away', { networkDelay: 2 }],
  ['delay-forward', 'Consume and send, 2 ms away', { networkDelay: 2, work: 'forward', count: 6000 }],
  ['delay-insert', 'Insert once, 2 ms away', { networkDelay: 2, work: 'insert', count: 2000 }],
  ...DATABASES.map((database): Case => [
    `insert-${database}`,
    `Insert once, ${database}`,
    { work: 'insert', database, count: 2000 },
  ]),
  ...REAL_BROKERS.flatMap((broker): Case[] => [
    [`consume-${broker}`, `Consume, ${broker}`, { broker, count: 15_000 }],
    [`forward-${broker}`, `Consume and send, ${broker}`, { broker, work: 'forward', count: 5000 }],
    [`replay-${broker}`, `Replay, ${broker}`, { broker, work: 'replay', count: 5000 }],
    [`send-${broker}`, `Confirmed sends, ${broker}`, { broker, work: 'send', count: 5000 }],
  ]),
];

export const WIDE: Row[] = CASES.map(([name, title, settings]) => ({
  name: `wide-${name}`,
  title,
  settings,
  contenders: { ours: {}, 'by hand': BY_HAND },
  targets: [{ against: 'by hand', aim: 1 }],
}));
