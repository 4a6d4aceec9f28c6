import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Figures, Settings } from '../job.js';
import { type Row, settingsOf } from '../rows/row.js';
import { Entrant } from './entrant.js';
import { runRound } from './run-round.js';
import type { Servers } from './servers.js';

export interface RunOptions {
  quick: boolean;
  rounds: number;
  /** A folder for CPU profiles. */
  profile?: string;
}

export interface Measured {
  name: string;
  isPeer: boolean;
  /** What tuning chose. */
  tuned?: Partial<Settings>;
  rounds: Figures[];
}

/** Covers one heart-beat of every connection. */
const IDLE_TIME = 10_000;
/** Node and the JVM go on compiling for this many rounds. Tuning counts towards them. */
const WARM_UPS = 3;

export async function runRow(row: Row, servers: Servers, options: RunOptions): Promise<Measured[]> {
  const { quick, profile } = options;
  const entrants = Object.keys(row.contenders).map((name) => {
    const settings = settingsOf(row, name);
    return new Entrant(name, quick ? shrink(settings) : settings);
  });
  const run = (entrant: Entrant, profile?: string): Promise<Figures> =>
    runRound(entrant, { idleTime: quick ? 200 : IDLE_TIME, profile }).catch((cause) => {
      throw new Error(`"${entrant.name}" did not finish a round.`, { cause });
    });

  try {
    for (const entrant of entrants) await entrant.open(servers);
    const measured = new Map<Entrant, Measured>();
    for (const entrant of entrants) {
      const candidates = row.contenders[entrant.name].tune ?? [];
      const warmUps = row.once || quick ? 0 : Math.max(WARM_UPS - candidates.length, 1);
      for (let round = 0; round < warmUps; round++) await run(entrant);
      const tuned = await tune(entrant, candidates, run);
      measured.set(entrant, {
        name: entrant.name,
        isPeer: entrant.settings.program !== 'ours',
        tuned,
        rounds: [],
      });
    }
    for (let round = 0; round < (row.once ? 1 : options.rounds); round++) {
      // The servers go on warming up, so no one is always last.
      for (const entrant of round % 2 ? entrants : entrants.toReversed())
        measured.get(entrant)!.rounds.push(await run(entrant));
    }
    // In a round of its own, since profiling slows it.
    for (const entrant of entrants) {
      if (!profile || entrant.settings.program !== 'ours') continue;
      mkdirSync(profile, { recursive: true });
      await run(
        entrant,
        resolve(profile, `${row.name} ${entrant.name}`.replace(/\W+/g, '-') + '.cpuprofile'),
      );
    }
    return [...measured.values()];
  } finally {
    await Promise.all(entrants.map((entrant) => entrant.close()));
  }
}

/** Leaves the entrant with the fastest of the candidates. */
async function tune(
  entrant: Entrant,
  candidates: Partial<Settings>[],
  run: (entrant: Entrant) => Promise<Figures>,
): Promise<Partial<Settings> | undefined> {
  const { settings } = entrant;
  let best: { rate: number; candidate?: Partial<Settings> } = { rate: 0 };
  for (const candidate of candidates) {
    entrant.settings = { ...settings, ...candidate };
    const { rate = 0 } = await run(entrant);
    if (rate > best.rate) best = { rate, candidate };
  }
  entrant.settings = { ...settings, ...best.candidate };
  return best.candidate;
}

function shrink(settings: Settings): Settings {
  const { count, messagesPerTransaction = 1, batchSize = messagesPerTransaction, settled } = settings;
  const batches = Math.ceil(Math.min(count / 20, 300) / batchSize);
  return { ...settings, count: batches * batchSize, settled: settled && 1000 };
}
