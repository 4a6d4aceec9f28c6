import type { Broker } from '../broker/broker.js';
import type { CopyTarget } from '../message/copies.js';
import { HEADER } from '../message/header-names.js';

const EXPLANATION = Buffer.from('{"note":"It marks the end of this queue for a listing. Drop it."}');
const LONGEST_PATIENCE = 2000;

/**
 * STOMP can't tell how long a queue is, and silence proves nothing. So a walk puts a marker at the back, and has
 * seen everything when that arrives. Another consumer may take it, so a further one follows each silence.
 */
export class EndMarkers {
  private posted = 0;
  private confirming = false;

  constructor(
    private readonly broker: Broker,
    private readonly queue: CopyTarget,
    private readonly walkId: string,
  ) {}

  get anyPosted(): boolean {
    return this.posted > 0;
  }

  /** How long a silence lasts before the next marker is due. */
  get patience(): number {
    return this.confirming ? Infinity : Math.min(50 * 4 ** this.posted, LONGEST_PATIENCE);
  }

  async post(): Promise<void> {
    this.confirming = true;
    await this.broker.send({
      ...this.queue,
      // With any higher priority, or if not persistent, it could overtake the backlog.
      headers: {
        [HEADER.marker]: this.nameOf(++this.posted),
        priority: '0',
        'content-type': 'application/json',
      },
      persistent: true,
      body: EXPLANATION,
      form: 'text',
    });
    this.confirming = false;
  }

  isOurs(marker: string): boolean {
    return marker.startsWith(this.walkId);
  }

  isLast(marker: string): boolean {
    return marker === this.nameOf(this.posted);
  }

  private nameOf(count: number): string {
    return `${this.walkId}/${count}`;
  }
}
