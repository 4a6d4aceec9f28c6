import { setTimeout as sleep } from 'node:timers/promises';
import { Peer } from '../support/workers/peer.js';
import type { WorkerProcess } from '../support/workers/worker-process.js';
import { check, type Findings, gather } from './checker.js';
import type { Site } from './site.js';

/** More time can mend only these. */
const UNFINISHED = ['lost', 'in doubt'];
/** Workers that are busy get this much longer, so that a slow machine shows no false loss. */
const STUCK_AFTER = 90_000;

/** Gives the checker's findings once the workers have nothing left to do, or have stopped making progress. */
export async function settle(
  site: Site,
  workers: () => WorkerProcess[],
  patience: number,
): Promise<Findings> {
  const peer = await Peer.connect(site.broker);
  try {
    let [progress, progressAt] = [-1, 0];
    for (let wasIdle = false; ; await sleep(500)) {
      const rows = await site.ledger.count();
      if (rows !== progress) [progress, progressAt, wasIdle] = [rows, performance.now(), false];
      // A duplicate that is still on its way could yet be applied, so all must be idle twice running.
      const idle = (await Promise.all(workers().map(isIdle))).every(Boolean);
      const overdue = performance.now() - progressAt > (idle && wasIdle ? patience : patience + STUCK_AFTER);
      if ((idle && wasIdle) || overdue) {
        const findings = check(await gather(site.ledger, peer, site.feeder.accepted));
        if (!idle) findings.violations['a worker is stuck'] = await Promise.all(workers().map(describe));
        if (overdue || !UNFINISHED.some((kind) => kind in findings.violations)) return findings;
      }
      wasIdle = idle;
    }
  } finally {
    peer.close();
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
