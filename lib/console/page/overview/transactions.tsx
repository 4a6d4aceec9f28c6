import type { VNode } from 'preact';
import type { TransactionsView } from '../../api/views.js';
import { type Json, query } from '../data/api.js';
import { useLoaded } from '../data/loading.js';
import { moment, number, plural } from '../format.js';
import { Action } from '../parts/action.js';
import { Alert, Card, Empty } from '../parts/blocks.js';

const INTERVAL = 5000;
const SHOWN = 20;

export function Transactions(): VNode {
  const { value, error, refresh } = useLoaded((signal) => query('transactions', signal), {
    interval: INTERVAL,
  });
  const problem = error ?? value?.status?.error;
  const recovered = ({ sent }: { sent: number }): string => {
    refresh();
    return `Recovery sent ${plural(sent, 'message')}.`;
  };
  const recover = value?.status && (
    <Action name="recover" input={{}} done={recovered}>
      Recover now
    </Action>
  );
  return (
    <Card title="Transactions in doubt" actions={recover}>
      {problem ? (
        <Alert title="They can't be read">{problem}</Alert>
      ) : value ? (
        <InDoubt {...value} />
      ) : (
        <Empty title="Loading…" />
      )}
    </Card>
  );
}

function InDoubt({ status, inDoubt }: Json<TransactionsView>): VNode {
  if (!status) return <Empty title="No data source">Without one, messages are handled at least once.</Empty>;
  const scheduled = `${plural(status.scheduled, 'message')} scheduled for later`;
  if (inDoubt.length === 0) return <Empty title="Nothing is in doubt">{scheduled}.</Empty>;
  return (
    <ul class="list">
      <li class="muted">
        {number(status.inDoubt)} in doubt · {number(status.overdue)} overdue · {scheduled}
        {inDoubt.length > SHOWN && `. These are the oldest ${SHOWN}.`}
      </li>
      {inDoubt.slice(0, SHOWN).map(({ id, source, since, messages, error }) => (
        <li key={id}>
          <div class="spread">
            <strong>{source ?? "The application's own transaction"}</strong>
            <span class="muted">{moment(since)}</span>
          </div>
          <p class="muted">
            {plural(messages.length, 'message')} to{' '}
            <code>{[...new Set(messages.map(({ destination }) => destination))].join(', ')}</code> ·{' '}
            <code>{id}</code>
          </p>
          {error && <p class="bad">{error}</p>}
        </li>
      ))}
    </ul>
  );
}
