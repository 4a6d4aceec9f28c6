import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Live, useLive } from './data/live.js';
import { useEndpointInUrl } from './data/route.js';
import { EndpointPage } from './endpoint/endpoint-page.js';
import { Header } from './header.js';
import { OverviewPage } from './overview/overview-page.js';
import { type Notice, Steering } from './parts/action.js';
import { Alert, Empty } from './parts/blocks.js';

const NOTICE_TIME = 6000;

export function App(): VNode {
  const { value: live, error, refresh } = useLive();
  const endpoint = useEndpointInUrl();
  const [notice, notify] = useState<Notice>();
  useEffect(() => {
    const timer = notice?.tone === 'good' ? setTimeout(() => notify(undefined), NOTICE_TIME) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);

  const steering = { readOnly: live?.readOnly ?? true, instance: live?.instance.id ?? '', notify, refresh };
  return (
    <Steering.Provider value={steering}>
      <Header live={live} stale={error !== undefined} />
      <main tabIndex={-1}>
        {error && <Alert title={live ? 'These figures are out of date' : 'No figures yet'}>{error}</Alert>}
        {live?.balanced && (
          <Alert tone="warn" title="Several instances answer at this address">
            The figures jump between them. Open the console on one instance's own address.
          </Alert>
        )}
        {live ? <Page live={live} name={endpoint} /> : !error && <Empty title="Loading…" />}
      </main>
      <div class="toast" aria-live="polite">
        {notice && (
          <div class={notice.tone}>
            <span>{notice.text}</span>
            <button onClick={() => notify(undefined)}>Dismiss</button>
          </div>
        )}
      </div>
    </Steering.Provider>
  );
}

function Page({ live, name }: { live: Live; name: string | undefined }): VNode {
  if (name === undefined) return <OverviewPage live={live} />;
  const endpoint = live.endpoints.find((each) => each.name === name);
  if (endpoint) return <EndpointPage key={name} live={live} endpoint={endpoint} />;
  return (
    <Empty title={`This instance has no endpoint "${name}"`}>
      <a href="#">See its endpoints</a>
    </Empty>
  );
}
