import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../support/gate.js';
import type { BrokerServer } from '../support/servers/index.js';
import { Peer } from '../support/workers/peer.js';
import { STAGES } from './pipeline.js';

const AT_ONCE = 200;
const TRIES = 600;

/** Sends numbered orders as a careful producer does: again, under the same id, until they are confirmed. */
export class Feeder {
  accepted = 0;
  private peer: Peer | undefined;

  constructor(private readonly broker: BrokerServer) {}

  async feedUpTo(count: number): Promise<void> {
    for (let failures = 0; this.accepted < count;) {
      const numbers = range(Math.min(AT_ONCE, count - this.accepted)).map((n) => this.accepted + n);
      try {
        this.peer ??= await Peer.connect(this.broker);
        await this.peer.sendEach(STAGES.order.source, numbers);
        this.accepted += numbers.length;
      } catch (error) {
        this.close();
        if (++failures > TRIES) throw error;
        await sleep(200);
      }
    }
  }

  close(): void {
    this.peer?.close();
    this.peer = undefined;
  }
}
