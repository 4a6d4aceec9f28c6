import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { change } from '../data/api.js';
import { Confirmation, type Question } from './confirmation.js';

export interface Notice {
  readonly tone: 'good' | 'bad';
  readonly text: string;
}

export const Steering = createContext({
  readOnly: true,
  instance: '',
  notify: (_notice: Notice | undefined): void => {},
  refresh: (): void => {},
});

interface ActionProps<Result> {
  name: string;
  input: object;
  children: ComponentChildren;
  look?: 'primary' | 'danger';
  disabled?: boolean;
  ask?: Question;
  /** Runs after a success, and may return what to tell the user. */
  done?: (result: Result) => string | void;
}

/** A button that makes one change. A read-only console has none. */
export function Action<Result>(props: ActionProps<Result>): VNode | null {
  const { name, input, children, look, disabled, ask, done } = props;
  const { readOnly, instance, notify, refresh } = useContext(Steering);
  const [phase, setPhase] = useState<'idle' | 'asking' | 'working'>('idle');
  if (readOnly) return null;

  async function run(): Promise<void> {
    setPhase('working');
    try {
      const result = await change<Result>(instance, name, input);
      const text = done?.(result);
      notify(text ? { tone: 'good', text } : undefined);
    } catch (error) {
      notify({ tone: 'bad', text: (error as Error).message });
    }
    setPhase('idle');
    refresh();
  }

  // Not `disabled`, which would throw the keyboard's focus away.
  const inert = disabled || phase === 'working';
  return (
    <>
      <button
        class={look}
        aria-disabled={inert}
        aria-busy={phase === 'working'}
        onClick={() => void (inert || (ask ? setPhase('asking') : run()))}
      >
        {children}
      </button>
      {ask && phase === 'asking' && (
        <Confirmation {...ask} look={look} onAnswer={(yes) => (yes ? void run() : setPhase('idle'))} />
      )}
    </>
  );
}
