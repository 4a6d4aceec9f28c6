import { setTimeout as sleep } from 'node:timers/promises';
import { Peer } from '../support/workers/peer.js';
import type { WorkerProcess } from '../support/workers/worker-process.js';
import { check, type Findings, gather } from './checker.js';
import type { Site } from './site.js';

/** More time can mend only these. */
const UNFINISHED = ['lost', 'in doubt'];
/** Workers that are busy get this much longer, so that a slow machine shows no false loss. */
const STUCK_AFTER = 90_000;

export interface Settled extends Findings {
  /** The messages that the broker kept from every worker until it was restarted. */
  stranded: string[];
}

/** Artemis can strand a message of a consumer whose connection fails. Only its restart tells that from a loss. */
export async function settle(site: Site, workers: () => WorkerProcess[], patience: number): Promise<Settled> {
  let peer = await Peer.connect(site.broker);
  try {
    const findings = await findAtRest(site, peer, workers, patience);
    const { lost: missing, ...others } = findings.violations;
    if (site.broker.family !== 'artemis' || !missing || Object.keys(others).length > 0)
      return { ...findings, stranded: [] };

    await site.broker.stop();
    await site.broker.start();
    peer = await peer.successor();
    const later = await findAtRest(site, peer, workers, patience);
    return { ...later, stranded: missing.filter((name) => !later.violations.lost?.includes(name)) };
  } finally {
    peer.close();
  }
}

/** Gives the checker's findings once the workers have nothing left to do, or have stopped making progress. */
async function findAtRest(
  site: Site,
  peer: Peer,
  workers: () => WorkerProcess[],
  patience: number,
): Promise<Findings> {
  let [progress, progressAt, busyAt] = [-1, 0, 0];
  for (let wasIdle = false; ; await sleep(500)) {
    const rows = await site.ledger.count();
    if (rows !== progress) [progress, progressAt, wasIdle] = [rows, performance.now(), false];
    // A duplicate that is still on its way could yet be applied, so all must be idle twice running.
    const idle = (await Promise.all(workers().map(isIdle))).every(Boolean);
    const now = performance.now();
    if (!idle || !wasIdle) busyAt = now;
    const overdue = now - busyAt > patience || now - progressAt > patience + STUCK_AFTER;
    if ((idle && wasIdle) || overdue) {
      const findings = check(await gather(site.ledger, peer, site.feeder.accepted));
      if (!idle) findings.violations['a worker is stuck'] = await Promise.all(workers().map(describe));
      if (overdue || !UNFINISHED.some((kind) => kind in findings.violations)) return findings;
    }
    wasIdle = idle;
  }
}

async function isIdle(worker: WorkerProcess): Promise<boolean> {
  return worker.ready && worker.isIdle().catch(() => false);
}

async function describe(worker: WorkerProcess): Promise<string> {
  const endpoints = worker.ready ? await worker.endpoints() : [];
  return JSON.stringify(
    endpoints.map(({ name, state, problem, pool, window }) => ({ name, state, problem, pool, window })),
  );
}
