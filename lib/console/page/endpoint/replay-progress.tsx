import type { VNode } from 'preact';
import type { Replay } from '../../api/views.js';
import { number, plural } from '../format.js';
import { Action } from '../parts/action.js';

const ENDINGS = {
  finished: ['good', 'The last replay put back'],
  cancelled: ['warn', 'The last replay was cancelled after'],
  failed: ['bad', 'The last replay failed after'],
};

export function ReplayProgress({
  replay: { endpoint, state, replayed, total, error },
}: {
  replay: Replay;
}): VNode {
  if (state !== 'running') {
    const [tone, ending] = ENDINGS[state];
    return (
      <div class={`bar ${tone}`} role="status">
        {ending} {plural(replayed, 'message')}. {error}
      </div>
    );
  }
  return (
    <div class="bar spread" role="status">
      <div class="row">
        <progress aria-label="Replay" {...(total && { max: total, value: replayed })} />
        Replaying: {number(replayed)} {total ? `of ${number(total)}` : 'so far'}
      </div>
      <Action name="cancel-replay" input={{ endpoint }}>
        Cancel replay
      </Action>
    </div>
  );
}
