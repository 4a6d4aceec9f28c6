import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DeadMessageView } from '../../api/views.js';
import type { Json } from '../data/api.js';
import { moment, plural, size, words } from '../format.js';
import { Facts } from '../parts/blocks.js';

export type DeadMessage = Json<DeadMessageView>;

const FORMATS = { json: 'JSON', text: 'text', hex: 'bytes in hex' };
const OMITTED = 'not shown, since the bodies before it fill this page';

export function DeadMessageDetails(props: {
  message: DeadMessage;
  open: boolean;
  children: ComponentChildren;
}): VNode {
  const { id, reason, error, errorType, attempts, failedAt, headers, body, bodyOmitted } = props.message;
  const [open, setOpen] = useState(props.open);
  return (
    <>
      <button class="summary" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span class="error">
          <strong class="bad">{errorType}</strong> {error}
        </span>
        <span class="muted">
          <code>{id}</code> · {words(reason)} · {plural(attempts, 'attempt')} · {moment(failedAt)}
        </span>
      </button>
      {props.children}
      {open && (
        <div class="columns contents">
          <div>
            <h3>
              Body · {bodyOmitted ? OMITTED : `${FORMATS[body.format]} · ${size(body.bytes)}`}
              {body.cut && <span class="warn"> · only its start is shown</span>}
            </h3>
            <pre tabIndex={0}>{body.text}</pre>
          </div>
          <div>
            <h3>Headers</h3>
            <div class="headers" tabIndex={0}>
              <Facts rows={Object.entries(headers)} />
            </div>
          </div>
        </div>
      )}
    </>
  );
}
