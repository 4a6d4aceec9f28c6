import type { Connection } from '../connection/connection.js';
import type { Dialect, SendPlan } from '../dialects/dialect.js';
import { planSend } from './check-send.js';
import { Lease } from './lease.js';
import type { ProvenRoutes } from './proven-routes.js';
import type { PendingSend, SendQueue } from './send-queue.js';

/** Enough to keep a broker busy, and little to send again after a failure. */
const IN_FLIGHT = { sends: 1000, bytes: 4 * 1024 * 1024 };

/**
 * Writes pending sends to one connection. A broker answers a bad message by closing it, and what else was in
 * flight may or may not have arrived. So a message travels alone until its destination has accepted one.
 */
export class SendSession {
  readonly lease = new Lease(() => this.wake());
  /** It ended the connection itself, with nothing in flight, because the lease was over. */
  retired = false;
  /** The send in flight, if it is one that travels alone. */
  private alone: PendingSend | undefined;
  private bytes = 0;
  private scheduled = false;

  constructor(
    readonly connection: Connection,
    readonly dialect: Dialect,
    private readonly queue: SendQueue,
    private readonly proven: ProvenRoutes,
  ) {
    void connection.ended.then(() => this.lease.cancel());
  }

  /** Writes once the sends that are being made now are all in the queue. */
  wake(): void {
    if (!this.scheduled) setImmediate(this.write);
    this.scheduled = true;
  }

  private readonly write = (): void => {
    this.scheduled = false;
    const { connection, queue } = this;
    const transacted = this.dialect.sendsInTransactions;
    // A second transaction could commit although the first had failed, and overtake it.
    if (!connection.isOpen || this.alone || (transacted && queue.inFlight.length > 0)) return;
    if (this.lease.expired) return this.retire();

    const taken = this.take();
    if (transacted && taken.size > 1) {
      connection.send('BEGIN', { transaction: 'send' });
      for (const [send, plan] of taken) {
        plan.headers['transaction'] = 'send';
        this.writeSend(send, plan);
      }
      connection.send('COMMIT', { transaction: 'send' }, () =>
        taken.forEach((_, send) => this.confirm(send)),
      );
    } else {
      for (const [send, plan] of taken) this.writeSend(send, plan, () => this.confirm(send));
    }
    connection.flush();
  };

  /** What is in flight is confirmed first, so that nothing is sent twice or overtaken. */
  private retire(): void {
    this.retired = this.queue.inFlight.length === 0;
    if (this.retired) void this.connection.disconnect();
  }

  private take(): Map<PendingSend, SendPlan> {
    const { waiting, inFlight } = this.queue;
    const taken = new Map<PendingSend, SendPlan>();
    while (!this.alone && inFlight.length < IN_FLIGHT.sends && this.bytes < IN_FLIGHT.bytes) {
      const send = waiting.peekFront();
      if (!send) break;
      const plan = this.plan(send);
      if (plan) {
        if (send.suspect || !this.proven.has(send.message)) {
          if (inFlight.length > 0) break;
          this.alone = send;
        }
        taken.set(send, plan);
        inFlight.push(send);
        this.bytes += send.message.body.length;
      }
      waiting.shift();
    }
    return taken;
  }

  private plan(send: PendingSend): SendPlan | undefined {
    try {
      return send.settled ? undefined : planSend(send.message, this.dialect, this.connection);
    } catch (error) {
      this.queue.settle(send, error as Error);
      return undefined;
    }
  }

  private writeSend(
    { message }: PendingSend,
    { headers, body, declare, lease }: SendPlan,
    onReceipt?: () => void,
  ): void {
    const { connection } = this;
    this.lease.limit(lease);
    if (declare !== undefined) {
      // The destination is declared at once, and the message is never delivered.
      connection.send('BEGIN', { transaction: 'declare' });
      connection.send('SEND', { transaction: 'declare', destination: declare });
      connection.send('ABORT', { transaction: 'declare' });
    }
    connection.send('SEND', headers, onReceipt, body ? { headers: message.headers, body } : message);
  }

  private confirm(send: PendingSend): void {
    if (send === this.alone) this.proven.add(send.message);
    this.alone = undefined;
    this.bytes -= send.message.body.length;
    this.queue.confirm(send);
    if (!this.queue.waiting.isEmpty() || this.lease.expired) this.wake();
  }
}
