import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Endpoint } from '../data/live.js';
import { Action, Steering } from '../parts/action.js';

export function PauseOrResume({ endpoint: { name, state } }: { endpoint: Endpoint }): VNode | null {
  if (state === 'disabled' || state === 'stopped') return null;
  const paused = state === 'paused';
  return (
    <Action
      name={paused ? 'resume' : 'pause'}
      input={{ endpoint: name }}
      look={paused ? 'primary' : undefined}
      done={() => `${paused ? 'Resumed' : 'Paused'} ${name} on this instance.`}
    >
      {paused ? 'Resume' : 'Pause'} <span class="unseen">{name}</span>
    </Action>
  );
}

export function Resize({ endpoint: { name, pool } }: { endpoint: Endpoint }): VNode | null {
  const [typed, setTyped] = useState<string>();
  if (useContext(Steering).readOnly) return null;
  const size = Number(typed ?? pool.maxSize);
  const resized = (): string => {
    setTyped(undefined);
    return `${name} has a pool of ${size} until this instance restarts.`;
  };
  return (
    <form class="row" onSubmit={(event) => event.preventDefault()}>
      <label class="row muted">
        Pool size
        <input
          type="number"
          min={1}
          required
          value={typed ?? pool.maxSize}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </label>
      <Action
        name="resize"
        input={{ endpoint: name, size }}
        disabled={size === pool.maxSize || size < 1 || !Number.isInteger(size)}
        done={resized}
      >
        Resize
      </Action>
    </form>
  );
}
