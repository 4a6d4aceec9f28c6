import { setTimeout as sleep } from 'node:timers/promises';
import type { Controls } from '../support/servers/server-process.js';
import type { CutOptions } from '../support/tcp-proxy.js';
import type { Post } from './post.js';
import type { Site } from './site.js';

export type FaultName = keyof typeof FAULTS;

interface Strike {
  site: Site;
  post: Post;
  /** Up to four seconds, so that some outlast the heart-beats and some don't. */
  duration: number;
}

/** Resolves when the fault is over. A trap's fault begins only when its bytes pass. */
type Fault = (strike: Strike) => unknown;

type Server = keyof Site['proxies'];

const stall =
  (server: Server): Fault =>
  async ({ site, duration }) => {
    site.proxies[server].stall();
    await sleep(duration);
    site.proxies[server].resume();
  };

const trap =
  (server: Server, pattern: string | RegExp, options?: CutOptions): Fault =>
  ({ site }) =>
    site.proxies[server].cutOn(pattern, options);

async function crashAndRestart(server: Controls): Promise<void> {
  await server.kill();
  await server.start();
}

/** These hit the one worker that stands behind the proxies. */
export const NETWORK_FAULTS = {
  'broker connections cut': ({ site }) => site.proxies.broker.cut(),
  'broker connections stalled': stall('broker'),
  'broker connections half-closed': ({ site }) => site.proxies.broker.halfClose(),
  'SEND lost': trap('broker', 'SEND\n'),
  'RECEIPT lost': trap('broker', 'RECEIPT\n', { from: 'server' }),
  'ACK lost': trap('broker', 'ACK\n'),
  'database connections cut': ({ site }) => site.proxies.database.cut(),
  'database connections stalled': stall('database'),
  'database connections half-closed': ({ site }) => site.proxies.database.halfClose(),
  'COMMIT lost': trap('database', 'COMMIT\0'),
  'answer to COMMIT lost': trap('database', 'COMMIT\0', { from: 'server' }),
} satisfies Record<string, Fault>;

export const FAULTS = {
  'worker SIGKILL': ({ post }) => post.end('SIGKILL'),
  'worker SIGTERM': ({ post }) => post.end('SIGTERM'),
  'worker SIGSTOP': async ({ post: { worker }, duration }) => {
    worker!.signal('SIGSTOP');
    await sleep(duration);
    worker!.signal('SIGCONT');
  },
  'broker outage': ({ site }) => crashAndRestart(site.broker),
  'database outage': ({ site }) => crashAndRestart(site.database),
  ...NETWORK_FAULTS,
} satisfies Record<string, Fault>;
