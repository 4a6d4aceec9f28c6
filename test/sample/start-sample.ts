import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyCheckout } from '../packaging/checkout.js';
import { Scratch } from '../support/servers/scratch.js';
import { until } from '../support/until.js';

export type Sample = Awaited<ReturnType<typeof startSample>>;

/** Runs `npm start` in a fresh copy of the checkout, on a free port. */
export async function startSample(env: { BROKER_URL?: string; DATABASE_URL?: string } = {}) {
  const scratch = new Scratch('sample');
  const child = spawn('npm', ['start'], {
    cwd: copyCheckout(scratch.folder),
    env: { ...process.env, BROKER_URL: '', DATABASE_URL: '', PORT: '0', NO_COLOR: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const unguard = scratch.guard(child.pid!, 'SIGKILL');
  let log = '';
  let running = true;
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (log += text));
  const closed = once(child, 'close').then(() => (running = false));

  async function logged(pattern: RegExp, timeout = 30_000): Promise<RegExpExecArray> {
    await until(() => pattern.test(log) || !running, { timeout, interval: 50 }).catch(() => {});
    const match = pattern.exec(log);
    if (!match) throw new Error(`The sample never logged ${pattern}. Its log ends:\n${log.slice(-4000)}`);
    return match;
  }

  /** As Ctrl-C does. */
  async function stop(): Promise<void> {
    if (running) process.kill(-child.pid!, 'SIGINT');
    await closed;
    unguard();
    await scratch.dispose();
  }

  const [, url] = await logged(/Listening on (\S+)\./, 180_000).catch(async (error) => {
    await stop();
    throw error;
  });

  async function call(path: string, json?: unknown): Promise<{ status: number; body: any }> {
    const post = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(json),
    };
    const response = await fetch(url + path, json === undefined ? {} : post);
    return { status: response.status, body: await response.json() };
  }

  return { url, call, logged, stop };
}
