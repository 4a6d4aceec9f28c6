import { Dialer } from '../../../lib/broker/stomp/connection/dialer.js';
import type { HeldMessage } from '../../../lib/container/held-message.js';
import { DatabaseLog } from '../../../lib/transaction/log/database-log.js';
import { Inbox } from '../../../lib/transaction/log/inbox.js';
import { Recovery } from '../../../lib/transaction/outbox/recovery.js';

export type Sabotage = keyof typeof SABOTAGES;

/** Each breaks one safeguard in the process that calls it, to show that a check would notice. */
export const SABOTAGES = {
  'early-ack'(): void {
    const { transact } = DatabaseLog.prototype;
    DatabaseLog.prototype.transact = function (unit, messages, work) {
      for (const { delivery } of messages as readonly HeldMessage[]) delivery.ack();
      return transact.call(this, unit, messages, work);
    };
  },

  'no-recovery'(): void {
    Recovery.prototype.pass = async () => 0;
  },

  'no-duplicate-check'(): void {
    const { claim } = Inbox.prototype;
    Inbox.prototype.claim = async function (...parameters) {
      const result = await claim.apply(this, parameters);
      return { ...result, claims: result.claims.map(() => 'claimed') };
    };
  },

  /** Each connection leaves a timer behind, which keeps it from being collected. */
  leak(): void {
    const { dial } = Dialer.prototype;
    Dialer.prototype.dial = async function (...parameters) {
      const connection = await dial.apply(this, parameters);
      setInterval(() => connection, 60_000).unref();
      return connection;
    };
  },
};
