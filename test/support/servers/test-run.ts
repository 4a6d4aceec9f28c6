import { hasJavaPeers, speaksJms } from '../../java/java-peers.js';
import { hasProcess, isInstalled, recipeOf, selectedServers, type ServerName } from './catalog.js';
import type { Address } from './recipe.js';
import { answers, ServerProcess } from './server-process.js';
import { keptAddress, shareAddresses } from './shared-addresses.js';

const isCi = process.env.CI === 'true';

/** Provides the shared servers for one run of Jest, and returns the function that ends it. */
export async function beginTestRun(): Promise<() => Promise<void>> {
  const missing: string[] = selectedServers().filter((name) => !isInstalled(name));
  if (selectedServers().some(speaksJms) && !hasJavaPeers()) missing.push('the Java peers');
  const advice = `Not installed: ${missing.join(', ')}. Run scripts/install-servers.sh.`;
  if (missing.length > 0 && (isCi || process.env.MDB_REQUIRE_SERVERS === '1')) throw new Error(advice);

  const started: ServerProcess[] = [];
  async function provide(name: ServerName): Promise<Address> {
    const kept = isCi ? undefined : keptAddress(name);
    if (kept && (await answers(recipeOf(name), kept))) return kept;
    const server = await ServerProcess.start(name, recipeOf(name));
    started.push(server);
    return server.address;
  }

  const names = selectedServers().filter(isInstalled).filter(hasProcess);
  shareAddresses(
    Object.fromEntries(await Promise.all(names.map(async (name) => [name, await provide(name)]))),
  );

  return async () => {
    await Promise.all(started.map((server) => server.dispose()));
    if (missing.length > 0) console.warn(`\nSkipped the suites that need a missing server. ${advice}`);
  };
}
