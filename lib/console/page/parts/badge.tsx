import type { ComponentChildren, VNode } from 'preact';
import type { Endpoint, Live } from '../data/live.js';
import { words } from '../format.js';

export type Tone = 'good' | 'warn' | 'bad' | 'idle';
type State = Endpoint['state'] | Live['connections'][number]['state'];

const TONES: Record<State, Tone> = {
  running: 'good',
  connected: 'good',
  starting: 'warn',
  connecting: 'warn',
  paused: 'warn',
  suspended: 'bad',
  'circuit-open': 'bad',
  failed: 'bad',
  down: 'bad',
  standby: 'idle',
  stopped: 'idle',
  disabled: 'idle',
  closed: 'idle',
};

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StateBadge({ state, problem }: { state: State; problem?: string }): VNode {
  return <Badge tone={problem ? 'bad' : TONES[state]}>{words(state)}</Badge>;
}
