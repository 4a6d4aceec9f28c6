import { existsSync } from 'node:fs';
import type { BrokerServer } from '../support/servers/brokers.js';
import { JVM_OPTIONS } from '../support/servers/jvm.js';
import { cached } from '../support/servers/recipe.js';
import { JsonProcess } from './json-process.js';

export const JMS_BROKERS = ['activemq', 'activemq6', 'artemis'] as const;

const BUILT = cached('java-peers', 'target');

export function speaksJms(name: string): boolean {
  return JMS_BROKERS.some((broker) => broker === name);
}

export function hasJavaPeers(): boolean {
  return existsSync(BUILT);
}

/** Runs a class of `peers/`, connected to the broker if one is given. */
export function startJava(mainClass: string, broker?: BrokerServer): JsonProcess {
  if (!hasJavaPeers()) throw new Error('The Java peers are not built. Run scripts/install-servers.sh.');
  const args = broker ? [broker.family, broker.jmsUrl!, broker.login, broker.passcode] : [];
  const classPath = `${BUILT}/classes:${BUILT}/dependency/*`;
  // ActiveMQ reads an ObjectMessage only if it trusts the package, and ours hold a String.
  const trust = '-Dorg.apache.activemq.SERIALIZABLE_PACKAGES=java.lang';
  return new JsonProcess(['java', ...JVM_OPTIONS, trust, '-cp', classPath, mainClass, ...args]);
}
