import { homedir } from 'node:os';
import { join } from 'node:path';

export const HOST = '127.0.0.1';
export const LOGIN = 'tester';
export const PASSCODE = 'open-sesame-42';

/** Where scripts/install-servers.sh puts what is not a Debian package. */
export function cached(...path: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nestjs-message-driven', ...path);
}

export interface Address {
  /** With the credentials. */
  url: string;
  host: string;
  port: number;
  login: string;
  passcode: string;
  /** ActiveMQ and Artemis only. */
  jmsUrl?: string;
  /** RabbitMQ only. */
  amqpUrl?: string;
}

/** For what runs inside the test's own process. */
export const NO_ADDRESS: Address = { url: '', host: '', port: 0, login: '', passcode: '' };

export function addressOf(scheme: string, port: number, path = ''): Address {
  const url = `${scheme}://${LOGIN}:${PASSCODE}@${HOST}:${port}${path}`;
  return { url, host: HOST, port, login: LOGIN, passcode: PASSCODE };
}

export interface Launch {
  address: Address;
  command: string[];
  env?: Record<string, string>;
  user?: { uid: number; gid: number };
  /** Default: SIGTERM. */
  stopSignal?: NodeJS.Signals;
  /** Default: SIGKILL. */
  crashSignal?: NodeJS.Signals;
}

/** How to run one kind of server. */
export interface Recipe {
  isInstalled(): boolean;
  /** Fills an empty folder with the server's configuration and first data. */
  prepare(folder: string, freePort: () => Promise<number>): Promise<Launch>;
  /** Rejects unless the server accepts a login. */
  probe(address: Address): Promise<unknown>;
}
