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
};
