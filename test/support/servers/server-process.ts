import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../until.js';
import type { Address, Launch, Recipe } from './recipe.js';
import { Scratch } from './scratch.js';

export interface Controls {
  /** Shuts down in good order. */
  stop(): Promise<void>;
  /** Crashes. */
  kill(): Promise<void>;
  /** Comes back with the same ports and data, and resolves when it accepts logins. */
  start(): Promise<void>;
  /** Ends the server and deletes its data. */
  dispose(): Promise<void>;
}

export function answers(recipe: Recipe, address: Address): Promise<boolean> {
  return recipe.probe(address).then(
    () => true,
    () => false,
  );
}

/** A real server, run from a scratch folder. */
export class ServerProcess implements Controls {
  exited: Promise<void> = Promise.resolve();
  readonly logFile: string;
  private child?: ChildProcess;

  private constructor(
    private readonly name: string,
    private readonly recipe: Recipe,
    private readonly scratch: Scratch,
    private readonly launch: Launch,
  ) {
    this.logFile = join(scratch.folder, 'server.log');
  }

  static async start(name: string, recipe: Recipe): Promise<ServerProcess> {
    if (!recipe.isInstalled()) throw new Error(`${name} is not installed. Run scripts/install-servers.sh.`);
    const scratch = new Scratch(name);
    try {
      const launch = await recipe.prepare(scratch.folder, () => scratch.freePort());
      const server = new ServerProcess(name, recipe, scratch, launch);
      await server.start();
      return server;
    } catch (error) {
      await scratch.dispose();
      throw error;
    }
  }

  get address(): Address {
    return this.launch.address;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  readonly start = async (): Promise<void> => {
    try {
      if (!this.child) await this.spawn();
      const isReady = (): Promise<boolean> => {
        if (!this.child) throw new Error('It exited.');
        return answers(this.recipe, this.address);
      };
      await until(isReady, { timeout: 180_000, interval: 100 });
    } catch (cause) {
      await this.kill();
      const log = readFileSync(this.logFile, 'utf8').slice(-4000);
      throw new Error(`${this.name} did not start. Its log ends:\n${log}`, { cause });
    }
  };

  readonly stop = (): Promise<void> => this.end(this.launch.stopSignal ?? 'SIGTERM');

  readonly kill = (): Promise<void> => this.end(this.crashSignal);

  readonly dispose = async (): Promise<void> => {
    await this.kill();
    await this.scratch.dispose();
  };

  private get crashSignal(): NodeJS.Signals {
    return this.launch.crashSignal ?? 'SIGKILL';
  }

  private async spawn(): Promise<void> {
    const [program, ...args] = this.launch.command;
    const log = openSync(this.logFile, 'a');
    const child = spawn(program, args, {
      ...this.launch.user,
      cwd: this.scratch.folder,
      env: { ...process.env, ...this.launch.env },
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    await once(child, 'spawn');
    child.unref();
    const unguard = this.scratch.guard(child.pid!, this.crashSignal);
    this.child = child;
    this.exited = once(child, 'exit').then(() => {
      killGroup(child.pid!);
      unguard();
      this.child = undefined;
    });
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    this.child?.ref();
    this.child?.kill(signal);
    await this.exited;
  }
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // The server left no other process behind.
  }
}
