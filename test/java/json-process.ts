import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** A child process that answers each line of JSON with one, and ends when its input does. */
export class JsonProcess {
  private readonly child;
  private readonly closed: Promise<unknown>;
  private readonly answers: AsyncIterator<string>;
  private log = '';

  constructor([program, ...args]: string[], env: Record<string, string> = {}) {
    this.child = spawn(program, args, { env: { ...process.env, ...env } });
    this.closed = once(this.child, 'close').catch((error) => (this.log += error));
    this.answers = createInterface(this.child.stdout)[Symbol.asyncIterator]();
    this.child.stderr.on('data', (chunk) => (this.log = (this.log + chunk).slice(-4000)));
    // A child that has died shows as a missing answer.
    this.child.stdin.on('error', () => {});
  }

  async call<Value = any>(command: string, argument?: unknown): Promise<Value> {
    this.child.stdin.write(`${JSON.stringify({ command, argument })}\n`);
    const { done, value: line } = await this.answers.next();
    if (done) await this.closed;
    const { value, error } = done ? { value: undefined, error: 'the process ended' } : JSON.parse(line);
    if (error) throw new Error(`"${command}" failed: ${error}\n${this.log}`);
    return value;
  }

  async close(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.closed;
  }
}
