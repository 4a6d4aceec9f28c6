import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { DataSourceOptions } from 'typeorm';
import { uniqueName } from '../unique-name.js';
import { BETTER_SQLITE3, type DatabaseName, hasProcess, recipeOf } from './catalog.js';
import { runOnMariadb } from './mariadb.js';
import { runOnPostgres } from './postgres.js';
import { type Address, NO_ADDRESS } from './recipe.js';
import { Scratch } from './scratch.js';
import { type Controls, ServerProcess } from './server-process.js';
import { sharedAddress } from './shared-addresses.js';

export interface DatabaseServer extends Address {
  name: DatabaseName;
  /** Options for a fresh, empty database. */
  createDatabase(): Promise<DataSourceOptions>;
}

export type PrivateDatabase = DatabaseServer & Controls;

type Create = (address: Address, database: string) => Promise<DataSourceOptions>;

function onServer(type: 'postgres' | 'mariadb', run: typeof runOnPostgres): Create {
  return async (address, database) => {
    await run(address, `CREATE DATABASE ${database}`);
    const { host, port, login: username, passcode: password } = address;
    return { type, host, port, username, password, database };
  };
}

let sqliteFiles: Scratch | undefined;

const CREATE: Record<DatabaseName, Create> = {
  postgres: onServer('postgres', runOnPostgres),
  mariadb: onServer('mariadb', runOnMariadb),
  sqljs: async () => ({ type: 'sqljs' }),
  'better-sqlite3': async (_address, database) => ({
    type: 'better-sqlite3',
    driver: createRequire(import.meta.url)(BETTER_SQLITE3),
    database: join((sqliteFiles ??= new Scratch('sqlite')).folder, database),
  }),
};

function databaseAt(name: DatabaseName, address: Address): DatabaseServer {
  return { name, ...address, createDatabase: () => CREATE[name](address, uniqueName().replace('-', '_')) };
}

export function sharedDatabase(name: DatabaseName): DatabaseServer {
  return databaseAt(name, hasProcess(name) ? sharedAddress(name) : NO_ADDRESS);
}

/** A database server of the caller's own, to stop, crash or measure. */
export async function startDatabase(name: DatabaseName): Promise<PrivateDatabase> {
  const { address, start, stop, kill, dispose } = await ServerProcess.start(name, recipeOf(name));
  return { ...databaseAt(name, address), start, stop, kill, dispose };
}
