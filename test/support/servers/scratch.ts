import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOST } from './recipe.js';

// Its input ends when this process does, even by SIGKILL. The last line names the process group to end.
const JANITOR = `
  while read -r line; do last=$line; done
  if [ -n "$last" ]; then kill $last; sleep 1; fi
  rm -rf "$0"`;

// Below the range of outgoing connections, which could take the port of a server while it is stopped.
const FIRST_PORT = 21_000;
const PORT_COUNT = 5_000;

/** A folder, ports and a process group, none of which outlives this process. */
export class Scratch {
  readonly folder: string;
  private readonly janitor;
  private readonly claims: Server[] = [];

  constructor(name: string) {
    this.folder = mkdtempSync(join(tmpdir(), `mdb-${name}-`));
    this.janitor = spawn('bash', ['-c', JANITOR, this.folder], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.janitor.unref();
    (this.janitor.stdin as Socket).unref();
  }

  /** Test processes claim a port by listening on its twin, so no two pick the same. */
  async freePort(): Promise<number> {
    for (;;) {
      const port = FIRST_PORT + randomInt(PORT_COUNT);
      const claim = await tryListen(port + PORT_COUNT);
      if (!claim) continue;
      this.claims.push(claim);
      const trial = await tryListen(port);
      if (!trial) continue;
      await once(trial.close(), 'close');
      return port;
    }
  }

  /** Has the process group ended if this process goes first. Returns the function that calls it off. */
  guard(group: number, signal: NodeJS.Signals): () => void {
    this.janitor.stdin.write(`-s ${signal} -- -${group}\n`);
    return () => this.janitor.stdin.write('\n');
  }

  async dispose(): Promise<void> {
    if (this.janitor.stdin.writableEnded) return;
    for (const claim of this.claims) claim.close();
    this.janitor.ref();
    this.janitor.stdin.end();
    await once(this.janitor, 'exit');
  }
}

function tryListen(port: number): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).unref();
  return once(server.listen(port, HOST), 'listening').then(
    () => server,
    () => undefined,
  );
}
