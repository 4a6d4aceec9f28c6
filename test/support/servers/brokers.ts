import { uniqueName } from '../unique-name.js';
import { type BrokerName, recipeOf } from './catalog.js';
import { type Address, NO_ADDRESS } from './recipe.js';
import { type Controls, ServerProcess } from './server-process.js';
import { sharedAddress } from './shared-addresses.js';

type BrokerFamily = 'memory' | 'activemq' | 'artemis' | 'rabbitmq';

export interface BrokerServer extends Address {
  name: BrokerName;
  family: BrokerFamily;
}

export type PrivateBroker = BrokerServer & Controls;

const FAMILIES: Record<BrokerName, BrokerFamily> = {
  memory: 'memory',
  activemq: 'activemq',
  activemq6: 'activemq',
  artemis: 'artemis',
  rabbitmq: 'rabbitmq',
  'rabbitmq-quorum': 'rabbitmq',
};

// Jest loads this module anew for each test file.
const memory: Address = { ...NO_ADDRESS, url: `memory://${uniqueName()}` };

export function sharedBroker(name: BrokerName): BrokerServer {
  return { name, family: FAMILIES[name], ...(name === 'memory' ? memory : sharedAddress(name)) };
}

/** A broker of the caller's own, to stop, crash or measure. */
export async function startBroker(name: BrokerName): Promise<PrivateBroker> {
  const { address, start, stop, kill, dispose } = await ServerProcess.start(name, recipeOf(name));
  return { name, family: FAMILIES[name], ...address, start, stop, kill, dispose };
}
