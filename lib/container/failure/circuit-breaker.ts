import type { CancelTimer, Clock } from '../../common/clock.js';
import type { CircuitBreakerSettings } from '../endpoint-settings.js';

/** `half-open`: the endpoint takes one message at a time, to see whether the fault has passed. */
export type CircuitState = 'closed' | 'open' | 'half-open';

/** Tells a fault that hits every message from a few bad messages. With no settings it stays closed. */
export class CircuitBreaker {
  state: CircuitState = 'closed';
  /** Messages that are handed back and taken one by one lose their order, so ordered ones stay in the window. */
  keepsWindow = false;
  /** The messages that have failed since the last success. */
  private readonly failing = new Set<string>();
  private cancelWait: CancelTimer | undefined;

  constructor(
    private readonly settings: CircuitBreakerSettings | undefined,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {}

  succeeded(): void {
    if (this.failing.size > 0) this.failing.clear();
    if (this.state === 'half-open') this.become('closed');
  }

  /** Returns the state that the failure belongs to. Only in `closed` is it surely the message's own. */
  failed(id: string, ordered: boolean): CircuitState {
    const { settings, state } = this;
    if (!settings || state === 'open') return state;
    if (state === 'closed') this.keepsWindow ||= ordered;
    if (state === 'closed' && this.failing.add(id).size < settings.failures) return state;

    this.failing.clear();
    this.cancelWait = this.clock.after(settings.wait, () => this.become('half-open'));
    this.become('open');
    return state === 'closed' ? 'open' : state;
  }

  stop(): void {
    this.cancelWait?.();
  }

  private become(state: CircuitState): void {
    this.state = state;
    this.onChange();
  }
}
