// `npm run servers [-- names]`: keeps servers running until Ctrl-C, so that test runs need not start them.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasProcess, recipeOf, selectedServers, type ServerName } from './catalog.js';
import { answers, ServerProcess } from './server-process.js';
import { announceKept, keptAddress } from './shared-addresses.js';

async function keep(name: ServerName): Promise<void> {
  const kept = keptAddress(name);
  if (kept && (await answers(recipeOf(name), kept))) return console.log(`${name} is already running.`);

  const server = await ServerProcess.start(name, recipeOf(name));
  announceKept(name, server.address);
  for (;;) {
    console.log(`${name}: ${server.address.url}, process ${server.pid}, log ${server.logFile}`);
    await server.exited;
    console.log(`${name} ended. Starting it again.`);
    await sleep(1000);
    await server.start();
  }
}

const names = selectedServers(process.argv.slice(2).join() || undefined).filter(hasProcess);
// A server's process doesn't hold this one open.
const stayAlive = setInterval(() => {}, 60_000);
await Promise.all(
  names.map((name) =>
    keep(name).catch((error: Error) => {
      console.error(error.message);
      process.exitCode = 1;
    }),
  ),
);
clearInterval(stayAlive);
