// The process of one contender in Node. It answers the same commands as SpringContender.java.
import { writeFile } from 'node:fs/promises';
import { Session } from 'node:inspector/promises';
import { createInterface } from 'node:readline';
import 'reflect-metadata';
import type { DataSource } from 'typeorm';
import type { Job } from '../job.js';
import type { Prepare, Running } from './contender.js';
import { Tally } from './tally.js';

let job: Job;
let tally: Tally;
let running: Running;
let dataSource: DataSource | undefined;
const inspector = new Session();

const commands: Record<string, (argument: any) => unknown> = {
  async prepare(next: Job) {
    job = next;
    tally = new Tally(job);
    if (job.dataSource) dataSource = await (await import('./database.js')).emptyDatabase(job, dataSource);
    // Each loads only what it needs.
    const { prepare }: { prepare: Prepare } = await import(`./${job.program}/index.js`);
    running = await prepare(job, tally, dataSource);
  },

  async start() {
    if (job.profile) {
      inspector.connect();
      await inspector.post('Profiler.enable');
      await inspector.post('Profiler.start');
    }
    tally.start();
    // A failure is an unhandled rejection, which ends the process and the row.
    void running.start();
  },

  handled: () => tally.handled,

  query: (sql: string) => dataSource!.query(sql),

  async stop() {
    const figures = await tally.figures();
    await running.stop();
    return figures;
  },

  async saveProfile() {
    await writeFile(job.profile!, JSON.stringify((await inspector.post('Profiler.stop')).profile));
    inspector.disconnect();
  },
};

for await (const line of createInterface(process.stdin)) {
  const { command, argument } = JSON.parse(line);
  console.log(JSON.stringify({ value: await commands[command](argument) }));
}
process.exit();
