import { existsSync } from 'node:fs';
import { activemq, activemq6 } from './activemq.js';
import { artemis } from './artemis.js';
import { mariadb } from './mariadb.js';
import { postgres } from './postgres.js';
import { rabbitmq, rabbitmqQuorum } from './rabbitmq.js';
import { cached, type Recipe } from './recipe.js';

export const REAL_BROKERS = ['activemq', 'activemq6', 'artemis', 'rabbitmq', 'rabbitmq-quorum'] as const;
export const BROKERS = ['memory', ...REAL_BROKERS] as const;
export const DATABASES = ['postgres', 'mariadb', 'sqljs', 'better-sqlite3'] as const;
const SERVERS: readonly ServerName[] = [...BROKERS, ...DATABASES];

export type BrokerName = (typeof BROKERS)[number];
export type DatabaseName = (typeof DATABASES)[number];
export type ServerName = BrokerName | DatabaseName;

export const BETTER_SQLITE3 = cached('better-sqlite3', 'node_modules', 'better-sqlite3');

/** The others run inside the test's own process. */
const RECIPES: Partial<Record<ServerName, Recipe>> = {
  activemq,
  activemq6,
  artemis,
  rabbitmq,
  'rabbitmq-quorum': rabbitmqQuorum,
  postgres,
  mariadb,
};

export function hasProcess(name: ServerName): boolean {
  return name in RECIPES;
}

export function recipeOf(name: ServerName): Recipe {
  const recipe = RECIPES[name];
  if (!recipe) throw new Error(`${name} runs inside the test, so there is no server to start or stop.`);
  return recipe;
}

export function isInstalled(name: ServerName): boolean {
  if (name === 'better-sqlite3') return existsSync(BETTER_SQLITE3);
  return RECIPES[name]?.isInstalled() ?? true;
}

/** The servers in a list such as `activemq, postgres`. An empty list means all. */
export function selectedServers(list = process.env.MDB_SERVERS ?? ''): readonly ServerName[] {
  const names = (list.toLowerCase().match(/[^\s,]+/g) ?? SERVERS) as readonly ServerName[];
  const unknown = names.find((name) => !SERVERS.includes(name));
  if (unknown) throw new Error(`There is no server named "${unknown}". Choose from ${SERVERS.join(', ')}.`);
  return [...new Set(names)];
}

export function isAvailable(name: ServerName): boolean {
  return selectedServers().includes(name) && isInstalled(name);
}
