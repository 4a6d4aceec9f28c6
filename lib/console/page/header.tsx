import type { VNode } from 'preact';
import { urlOf } from './data/api.js';
import type { Live } from './data/live.js';
import { duration } from './format.js';
import { Badge } from './parts/badge.js';

export function Header({ live, stale }: { live: Live | undefined; stale: boolean }): VNode {
  return (
    <header class="top">
      <a class="brand" href="#">
        <img src={urlOf('icon.svg')} alt="" width="24" height="24" />
        Message-driven console
      </a>
      {live && (
        <p class="instance">
          Figures from <strong>{live.instance.host}</strong> · pid {live.instance.pid} · up{' '}
          {duration(live.time - Date.parse(live.instance.startedAt))}
          {live.partition && ` · partition ${live.partition}`}
        </p>
      )}
      <div class="row">
        {live?.readOnly && <Badge tone="idle">Read-only</Badge>}
        {stale ? <Badge tone="bad">Offline</Badge> : live && <Badge tone="good">Live</Badge>}
      </div>
    </header>
  );
}
