import { hash } from 'node:crypto';
import { type FaultName, NETWORK_FAULTS } from './repertoire.js';

export interface Step {
  fault: FaultName;
  /** From 0 to 1: which worker it hits, how far into the step's messages it comes, and how long it lasts. */
  victim: number;
  onset: number;
  length: number;
}

export const FULL_RUN_MESSAGES = 100_000;

const FULL_RUN: Partial<Record<FaultName, number>> = {
  'worker SIGKILL': 200,
  'worker SIGTERM': 20,
  'worker SIGSTOP': 20,
  'broker outage': 20,
  'database outage': 20,
  ...Object.fromEntries(Object.keys(NETWORK_FAULTS).map((fault) => [fault, 6])),
};

/** The seed fixes the faults and their order. What the processes are doing at each is up to the machine. */
export function planOf(seed: number, scale: number, only: RegExp = /^/): Step[] {
  let drawn = 0;
  const random = () => hash('sha256', `${seed} ${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
  return Object.entries(FULL_RUN)
    .filter(([fault]) => only.test(fault))
    .flatMap(([fault, count]) => Array<FaultName>(Math.ceil(count * scale)).fill(fault as FaultName))
    .map((fault) => ({ fault, victim: random(), onset: random(), length: random(), place: random() }))
    .sort((a, b) => a.place - b.place);
}
