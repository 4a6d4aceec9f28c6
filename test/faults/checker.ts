import type { Effect, Ledger } from '../support/workers/ledger.js';
import type { Peer, PeerMessage } from '../support/workers/peer.js';
import { failureOf, hasReceipt, RECEIPTS, secondStageOf, type Stage, STAGES } from './pipeline.js';

// Judges by the database's rows and the broker's queues alone. It loads nothing of the library.

export interface Evidence {
  /** The broker confirmed the orders numbered from 0 up to this. */
  accepted: number;
  effects: Effect[];
  dead: Record<Stage, PeerMessage[]>;
  receipts: PeerMessage[];
  unsent: number;
}

export interface Findings {
  /** Examples by the kind of broken promise. Empty if all were kept. */
  violations: Record<string, string[]>;
  applied: number;
  dead: Record<string, number>;
}

const REASONS = { always: 'attempts-exhausted', 'non-retryable': 'non-retryable', once: undefined };

export async function gather(ledger: Ledger, peer: Peer, accepted: number): Promise<Evidence> {
  const [unsent, effects] = [await ledger.unsent(), await ledger.effects()];
  const dead = {} as Evidence['dead'];
  for (const stage of Object.keys(STAGES) as Stage[]) dead[stage] = await peer.drain(STAGES[stage].dead);
  return { accepted, effects, dead, receipts: await peer.drain(RECEIPTS), unsent };
}

export function check({ accepted, effects, dead, receipts, unsent }: Evidence): Findings {
  const findings: Findings = { violations: {}, applied: effects.length, dead: {} };
  const violate = (kind: string, example: string) => void (findings.violations[kind] ??= []).push(example);
  const rows = groupBy(effects, ({ stage, n }) => `${stage} ${n}`);
  const sent = groupBy(receipts, ({ body }) => `receipt ${body.n}`);
  for (const [stage, copies] of Object.entries(dead))
    groupBy(copies, ({ body }) => `dead ${stage} ${body.n}`, sent);

  /** Takes out what was sent under a name. It may have come more than once, but as one message. */
  function takeSent(name: string, token: string | undefined): PeerMessage | undefined {
    const copies = take(sent, name);
    if (new Set(copies.map(({ headers }) => headers.mdb_id)).size > 1) violate('sent under two ids', name);
    if (copies.some(({ body }) => body.token !== token)) violate('sent for work that rolled back', name);
    return copies[0];
  }

  /** Returns the message's row, if it was applied. `token` is what the order's row holds. */
  function checkEnding(stage: Stage, n: number, token?: string): Effect | undefined {
    const name = `${stage} ${n}`;
    const [applied, copy] = [take(rows, name), takeSent(`dead ${name}`, token)];
    const planned = REASONS[failureOf(stage, n) ?? 'once'];
    if (applied.length > 1) violate('applied twice', name);
    if (applied.length === 0 && !copy) violate('lost', name);
    if (applied.length > 0 && copy) violate('both applied and dead', name);
    if (applied.length > 0 && planned) violate('applied though it failed', name);
    if (token && applied.some((row) => row.token !== token)) violate('sent for work that rolled back', name);
    if (!copy) return applied[0];

    const { mdb_reason: reason, mdb_error: error } = copy.headers;
    findings.dead[reason] = (findings.dead[reason] ?? 0) + 1;
    // Three kills in a row can hit one message, and that looks just like a message that kills.
    if (!error || (reason !== planned && reason !== 'crashed'))
      violate('dead for no good reason', `${name}: ${reason}, ${error}`);
    return applied[0];
  }

  for (let n = 0; n < accepted; n++) {
    const order = checkEnding('order', n);
    if (!order) continue;
    checkEnding(secondStageOf(n), n, order.token);
    if (hasReceipt(n) && !takeSent(`receipt ${n}`, order.token)) violate('lost', `receipt ${n}`);
  }
  for (const name of [...rows.keys(), ...sent.keys()]) violate('sent for work that rolled back', name);
  if (unsent > 0) violate('in doubt', `${unsent} messages in the outbox`);
  return findings;
}

function groupBy<T>(
  items: T[],
  keyOf: (item: T) => string,
  groups = new Map<string, T[]>(),
): Map<string, T[]> {
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

function take<T>(groups: Map<string, T[]>, key: string): T[] {
  const group = groups.get(key) ?? [];
  groups.delete(key);
  return group;
}
