import type { ConnectionOptions } from 'node:tls';
import { z } from 'zod';
import { suggestName } from '../../common/suggest-name.js';
import { DEFAULT_BROKER } from '../../message/message.js';
import { defaultsSchema, overridesSchema } from './endpoint-schema.js';
import { partitioningSchema, partitionsOf } from './partitioning-schema.js';
import { validate } from './validate.js';
import { either, flag, milliseconds, namePart, options, text } from './value-schemas.js';

const DAY = 24 * 3600 * 1000;

const urlText = z
  .string({
    error: 'is required. Set it to "stomp://host:61613", or to "memory://" for a broker in this process',
  })
  .pipe(text);

const broker = {
  url: either<string | string[]>((value) =>
    Array.isArray(value) ? z.array(urlText).min(1, 'is empty. List a URL') : urlText,
  ),
  login: z.string('must be a string').optional(),
  passcode: z.string('must be a string').optional(),
  tls: z
    .custom<ConnectionOptions>(
      (value) => typeof value === 'object' && value !== null,
      "must be Node's TLS options",
    )
    .optional(),
  heartbeat: either<number>((value) =>
    value === false ? z.unknown().transform(() => 0) : milliseconds(0),
  ).default(10_000),
  connectTimeout: milliseconds().default(10_000),
  sendTimeout: milliseconds().default(30_000),
};

const transactions = options({
  retention: milliseconds().default(7 * DAY),
  recoveryInterval: milliseconds().default(5000),
  inDoubtThreshold: milliseconds().default(60_000),
  migrate: flag.default(true),
});

const moduleSchema = options({
  ...broker,
  brokers: z.record(z.string(), options(broker), 'must be an object').default({}),
  dataSource: z.unknown().optional(),
  application: text.max(100, 'is over 100 characters. Shorten it').optional(),
  transactions: transactions.optional(),
  defaults: defaultsSchema.default({}),
  endpoints: z.record(z.string(), overridesSchema, 'must be an object').default({}),
  consume: flag.default(true),
  endpointReleaseTimeout: milliseconds(0).default(25_000),
  partitioning: partitioningSchema.optional(),
  partition: namePart.optional(),
})
  .superRefine((settings, context) => {
    const fault = (option: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [option], message });
    const { dataSource, application, brokers, partitioning, partition } = settings;
    if (dataSource !== undefined && application === undefined) {
      fault('application', `is required with a dataSource. Set it to this service's name, such as "billing"`);
    }
    if (dataSource === undefined && settings.transactions) {
      fault(
        'transactions',
        'is set, but there is no "dataSource", so nothing would run in a transaction. Add one',
      );
    }
    if (Object.hasOwn(brokers, DEFAULT_BROKER)) {
      fault('brokers', `can't hold "${DEFAULT_BROKER}", which is the broker at "url". Choose another name`);
    }
    if (partition === undefined) return;
    const known = partitioning && partitionsOf(partitioning);
    if (!known) fault('partition', 'is set, but "partitioning" is not. Set both, or neither');
    else if (!known.includes(partition))
      fault('partition', `is "${partition}", which no route names. ${suggestName(partition, known)}`);
  })
  .transform((settings) => ({ ...settings, transactions: settings.transactions ?? transactions.parse({}) }));

export type ModuleSettings = z.output<typeof moduleSchema>;

export function parseModuleOptions(
  moduleOptions: unknown,
  subject: string = 'MessageDrivenModule',
): ModuleSettings {
  return validate(subject, moduleSchema, moduleOptions);
}
