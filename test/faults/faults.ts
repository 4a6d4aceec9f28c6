import { appendFileSync } from 'node:fs';
import { z } from 'zod';
import { runCampaign } from './campaign.js';
import { brokerOption, conclude, describeViolations, readOptions } from './command-line.js';

const { log, only, ...campaign } = readOptions({
  broker: brokerOption,
  seed: z.coerce.number().int().default(1),
  scale: z.coerce.number().min(0.01).max(10).default(1),
  only: z.string().optional(),
  sabotage: z.enum(['early-ack', 'no-recovery', 'no-duplicate-check']).optional(),
  patience: z.coerce.number().positive().optional(),
  log: z.string().optional(),
});

// A broker that is killed every few seconds would spend them compiling.
process.env.JAVA_TOOL_OPTIONS ??= '-XX:TieredStopAtLevel=1';

console.log(`Faults on ${campaign.broker}, with seed ${campaign.seed} and scale ${campaign.scale}`);
const { violations, faults, ...figures } = await runCampaign({
  ...campaign,
  only: only === undefined ? undefined : new RegExp(only, 'i'),
  log: log === undefined ? undefined : (text) => appendFileSync(log, text),
});

console.table(
  Object.fromEntries(
    Object.entries(faults)
      .sort()
      .map(([fault, times]) => [fault, { times }]),
  ),
);
console.log({ ...figures, seconds: Math.round(process.uptime()) });
conclude(
  describeViolations(violations),
  'Nothing was lost, applied twice, sent for undone work or left in doubt.' +
    (figures.stranded.length > 0 ? ` The broker stranded ${figures.stranded.length} until its restart.` : ''),
);
