import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { number, plural } from '../format.js';
import { Action, Steering } from '../parts/action.js';
import { type DeadMessage, DeadMessageDetails } from './dead-message.js';

interface Target {
  endpoint: string;
  replaying: boolean;
  onDiscarded: () => void;
}

export function DeadMessageList({
  messages,
  ...target
}: Target & { messages: readonly DeadMessage[] }): VNode {
  const { readOnly } = useContext(Steering);
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const all = [...new Set(messages.map(({ id }) => id))];
  const chosen = all.filter((id) => ticked.includes(id));
  const toggle = (id: string): void =>
    setTicked(chosen.includes(id) ? chosen.filter((each) => each !== id) : [...chosen, id]);

  return (
    <>
      {!readOnly && all.length > 1 && (
        <div class="spread bar">
          <label class="row muted">
            <input
              type="checkbox"
              checked={chosen.length === all.length}
              onChange={(event) => setTicked(event.currentTarget.checked ? all : [])}
            />
            Select this page
          </label>
          {chosen.length > 0 && (
            <ReplayOrDiscard {...target} ids={chosen} suffix={` ${number(chosen.length)} selected`} />
          )}
        </div>
      )}
      <ul class="list">
        {messages.map((message, index) => (
          <li key={`${index} ${message.id}`} class="dead">
            {!readOnly && all.length > 1 && (
              <input
                type="checkbox"
                aria-label={`Select ${message.id}`}
                checked={chosen.includes(message.id)}
                onChange={() => toggle(message.id)}
              />
            )}
            <DeadMessageDetails message={message} open={messages.length === 1}>
              <ReplayOrDiscard {...target} ids={[message.id]} />
            </DeadMessageDetails>
          </li>
        ))}
      </ul>
    </>
  );
}

function ReplayOrDiscard(props: Target & { ids: readonly string[]; suffix?: string }): VNode {
  const { endpoint, ids, replaying, onDiscarded, suffix } = props;
  const discarded = ({ discarded }: { discarded: number }): string => {
    onDiscarded();
    return `Discarded ${plural(discarded, 'message')}.`;
  };
  return (
    <div class="row">
      <Action name="replay" input={{ endpoint, ids }} disabled={replaying}>
        Replay{suffix}
      </Action>
      <Action
        name="discard"
        input={{ endpoint, ids }}
        look="danger"
        disabled={replaying}
        done={discarded}
        ask={{
          title: `Discard ${plural(ids.length, 'message')}?`,
          text: `This deletes ${ids.length === 1 ? ids[0] : 'them'} from the broker, and can't be undone.`,
          yes: 'Discard for good',
        }}
      >
        Discard{suffix}
      </Action>
    </div>
  );
}
