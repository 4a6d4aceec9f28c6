import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { ServerName } from './catalog.js';
import type { Address } from './recipe.js';

const FOLDER = join(tmpdir(), `nestjs-message-driven-servers-${userInfo().uid}`);

const fileOf = (name: ServerName): string => join(FOLDER, `${name}.json`);

/** Tells later test runs that this process keeps the server running. */
export function announceKept(name: ServerName, address: Address): void {
  mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  writeFileSync(`${fileOf(name)}.partial`, JSON.stringify({ keeper: process.pid, address }));
  renameSync(`${fileOf(name)}.partial`, fileOf(name));
}

/** Where `npm run servers` keeps the server, if it still does. */
export function keptAddress(name: ServerName): Address | undefined {
  if (!existsSync(fileOf(name))) return undefined;
  const { keeper, address } = JSON.parse(readFileSync(fileOf(name), 'utf8'));
  return existsSync(`/proc/${keeper}`) ? address : undefined;
}

/** Tells the test files of this run, and the programs they start, where the servers are. */
export function shareAddresses(addresses: Partial<Record<ServerName, Address>>): void {
  process.env.MDB_SHARED_ADDRESSES = JSON.stringify(addresses);
}

export function sharedAddress(name: ServerName): Address {
  const shared = process.env.MDB_SHARED_ADDRESSES;
  const address = shared ? JSON.parse(shared)[name] : keptAddress(name);
  if (!address) throw new Error(`No shared ${name} is running. Check MDB_SERVERS, or run "npm run servers".`);
  return address;
}
