import { hash, randomBytes } from 'node:crypto';
import type { LoggedMessage } from './delivery-log.js';
import type { TransactionSettings } from './transactions.js';

/** The ids in our tables, each of 32 hexadecimal digits. How they are derived is a stored format. */
export class Keys {
  /** Stands for the application and its partition. */
  readonly scope: string;
  readonly instance = randomBytes(16).toString('hex');
  private readonly prefix: string;
  private sequence = 0;

  constructor({ application, partition }: TransactionSettings) {
    this.prefix = JSON.stringify([application, partition ?? null]);
    this.scope = digest(this.prefix);
  }

  /** JSON keeps the parts apart, and also ids that differ only in a lone surrogate. */
  readonly of = ({ source, identity }: LoggedMessage): string =>
    digest(this.prefix + JSON.stringify([source, identity]));

  /** Later ids sort after earlier ones. */
  next(): string {
    this.sequence = (this.sequence + 1) % 2 ** 24;
    const time = Date.now().toString(16).padStart(12, '0');
    return time + this.sequence.toString(16).padStart(6, '0') + this.instance.slice(0, 14);
  }
}

function digest(text: string): string {
  return hash('sha256', text, 'hex').slice(0, 32);
}
