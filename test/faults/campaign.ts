import { setTimeout as sleep } from 'node:timers/promises';
import type { BrokerName } from '../support/servers/index.js';
import { until } from '../support/until.js';
import type { Sabotage } from '../support/workers/sabotage.js';
import { FULL_RUN_MESSAGES, planOf, type Step } from './plan.js';
import { Post } from './post.js';
import { FAULTS, NETWORK_FAULTS } from './repertoire.js';
import { settle, type Settled } from './settle.js';
import { onSite, type Site } from './site.js';

export interface Campaign {
  broker: BrokerName;
  seed: number;
  /** 1 is the full run. */
  scale: number;
  /** Keeps only the faults whose names match. */
  only?: RegExp;
  sabotage?: Sabotage;
  /** How long the workers may stand idle at the end, before what is missing counts as lost. */
  patience?: number;
  log?(text: string): void;
}

export interface Outcome extends Settled {
  accepted: number;
  /** Those that took place, by name. */
  faults: Record<string, number>;
}

const ENTRY = new URL('./pipeline.worker.ts', import.meta.url);
const LONGEST_FAULT = 4000;
/** How long a step waits for work to be under way, and then for its fault to pass, before the next one comes. */
const WAIT = { work: 10_000, fault: 250 };

export function runCampaign(campaign: Campaign): Promise<Outcome> {
  const { sabotage, patience = 45_000, log = () => {} } = campaign;
  return onSite(campaign.broker, async (site) => {
    const posts = [site.routes.proxied, site.routes.direct, site.routes.direct].map(
      (route, index) => new Post(ENTRY, { name: `worker-${index + 1}`, ...route, sabotage }, log),
    );
    try {
      await until(() => posts.every(({ ready }) => ready), { timeout: 120_000 });
      const faults = await inflict(campaign, site, posts);
      const findings = await settle(site, () => posts.map(({ worker }) => worker!), patience);
      const surprises = posts.flatMap((post) => post.surprises);
      if (surprises.length > 0) findings.violations['a worker died by itself'] = surprises;
      return { accepted: site.feeder.accepted, faults, ...findings };
    } finally {
      await Promise.all(posts.map((post) => post.close()));
    }
  });
}

/** Each step feeds its share of the messages, and strikes while the workers are in the middle of them. */
async function inflict({ seed, scale, only, log }: Campaign, site: Site, posts: Post[]) {
  const plan = planOf(seed, scale, only);
  const share = (FULL_RUN_MESSAGES * scale) / plan.length;
  const faults: Outcome['faults'] = {};
  const lasting: Promise<unknown>[] = [];

  async function strike({ fault, victim, length }: Step, step: number): Promise<void> {
    const post = await until(() => victimOf(fault in NETWORK_FAULTS ? posts.slice(0, 1) : posts, victim), {
      timeout: 120_000,
    });
    log?.(`${new Date().toISOString()} ${step + 1}/${plan.length} ${fault} (${post.settings.name})\n`);
    const passing = Promise.resolve(FAULTS[fault]({ site, post, duration: length * LONGEST_FAULT })).then(
      () => (faults[fault] = (faults[fault] ?? 0) + 1),
    );
    if (fault.endsWith('outage')) await passing;
    else await Promise.race([passing, sleep(WAIT.fault)]);
    if (!fault.endsWith('lost')) lasting.push(passing);
  }

  for (const [index, step] of plan.entries()) {
    const onset = site.feeder.accepted + step.onset * share * 0.7;
    const underWay = async () => (await site.ledger.highest('order').catch(() => 0)) >= onset;
    await Promise.all([
      site.feeder.feedUpTo(Math.round((index + 1) * share)),
      until(underWay, { timeout: WAIT.work, interval: 25 })
        .catch(() => log?.('The workers are held up.\n'))
        .then(() => strike(step, index)),
    ]);
  }
  await Promise.all(lasting);
  return faults;
}

function victimOf(posts: Post[], draw: number): Post | undefined {
  const ready = posts.filter((post) => post.ready);
  return ready[Math.floor(draw * ready.length)];
}
