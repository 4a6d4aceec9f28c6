import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Replay } from '../../api/views.js';
import { query } from '../data/api.js';
import type { Endpoint } from '../data/live.js';
import { useLoaded } from '../data/loading.js';
import { number, plural } from '../format.js';
import { Action } from '../parts/action.js';
import { Alert, Card, Empty } from '../parts/blocks.js';
import { DeadMessageList } from './dead-message-list.js';
import { ReplayProgress } from './replay-progress.js';

const PAGE_SIZE = 20;

/** Listing is costly on some brokers, so it happens only on request and after a change. */
export function DeadMessages({
  endpoint,
  replay,
}: {
  endpoint: Endpoint;
  replay: Replay | undefined;
}): VNode {
  const { name, counts, destination, options } = endpoint;
  const [offset, setOffset] = useState(0);
  const replaying = replay?.state === 'running';
  const [endedReplay, setEndedReplay] = useState(replaying ? undefined : replay?.id);
  useEffect(() => void (replay && !replaying && setEndedReplay(replay.id)), [replay?.id, replaying]);

  const {
    value: page,
    error,
    loading,
    refresh,
  } = useLoaded(
    async (signal) => {
      const parameters = { endpoint: name, offset: `${offset}`, limit: `${PAGE_SIZE}` };
      return { ...(await query('dead-messages', signal, parameters)), offset, deadThen: counts.dead };
    },
    { key: `${offset} ${endedReplay}` },
  );
  const empty = page?.messages.length === 0;
  useEffect(() => void (empty && setOffset(0)), [page]);
  const diedSince = page ? counts.dead - page.deadThen : 0;

  const actions = (
    <>
      {diedSince > 0 && <span class="warn">{plural(diedSince, 'more message')} died</span>}
      <button aria-busy={loading} onClick={() => loading || refresh()}>
        Refresh
      </button>
      <Action
        name="replay"
        input={{ endpoint: name }}
        disabled={replaying || (empty && diedSince <= 0)}
        ask={{
          title: 'Replay all dead messages?',
          text: `The dead messages of ${name}, on every page, go back to ${destination} with fresh attempts. An ambiguous one stays until you choose it.`,
          yes: 'Replay all',
        }}
      >
        Replay all
      </Action>
    </>
  );

  return (
    <Card title="Dead messages" actions={actions}>
      {replay && <ReplayProgress replay={replay} />}
      {error && <Alert title="They can't be listed">{error}</Alert>}
      {!page && !error && <Empty title="Asking the broker…" />}
      {empty && !error && (
        <Empty title="No dead messages">
          A message that fails for good waits in <code>{options.deadMessageDestination as string}</code>.
        </Empty>
      )}
      {page && !empty && (
        <DeadMessageList
          endpoint={name}
          messages={page.messages}
          replaying={replaying}
          onDiscarded={refresh}
        />
      )}
      {page && !empty && (page.more || page.offset > 0) && (
        <nav class="spread bar" aria-label="Pages">
          <span class="muted">
            {number(page.offset + 1)} to {number(page.offset + page.messages.length)}
          </span>
          <div class="row">
            <button disabled={page.offset === 0} onClick={() => setOffset(page.offset - PAGE_SIZE)}>
              Previous
            </button>
            <button disabled={!page.more} onClick={() => setOffset(page.offset + PAGE_SIZE)}>
              Next
            </button>
          </div>
        </nav>
      )}
    </Card>
  );
}
