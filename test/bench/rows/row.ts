import { DEFAULTS, type Figure, type Settings } from '../job.js';

export interface Contender extends Partial<Settings> {
  /** Each is tried once after the warm-up, and the fastest runs the rounds. */
  tune?: Partial<Settings>[];
}

/** Compares the medians of two contenders, or shows one's own. Without a limit it only informs. */
export interface Target {
  /** Default: `ours`. */
  of?: string;
  against?: string;
  /** Default: `rate`. */
  figure?: Figure;
  /** Subtract instead of dividing. */
  difference?: boolean;
  atLeast?: number;
  atMost?: number;
  aim?: number;
}

export interface Row {
  name: string;
  title: string;
  /** For all its contenders. */
  settings?: Partial<Settings>;
  contenders: Record<string, Contender>;
  targets: Target[];
  /** One round in a new process, with no warm-up. */
  once?: boolean;
}

export function settingsOf(row: Row, name: string): Settings & Contender {
  return { ...DEFAULTS, ...row.settings, ...row.contenders[name] };
}

export const BY_HAND: Contender = { program: 'by-hand' };
