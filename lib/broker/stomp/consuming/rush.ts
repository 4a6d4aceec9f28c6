/** Messages a millisecond, and how many beyond that rate make a rush. */
const RUSH = { rate: 4, surplus: 16 };
/** A smaller window would run dry during a pause. */
const SMALLEST_WINDOW = 64;

/**
 * Notices when messages pour in a few at a time. Each read and each write of acknowledgements then wakes a
 * thread on both sides, which costs more than the messages do.
 */
export class Rush {
  private inThisTurn = 0;
  private surplus = 0;
  private countedAt = 0;

  constructor(
    private readonly prefetch: number,
    private readonly onTrickle: () => void,
  ) {}

  arrived(): void {
    if (this.inThisTurn++ === 0 && this.prefetch >= SMALLEST_WINDOW) setImmediate(this.endTurn);
  }

  private readonly endTurn = (): void => {
    const { inThisTurn } = this;
    const now = performance.now();
    const left = Math.max(this.surplus - (now - this.countedAt) * RUSH.rate, 0);
    this.surplus = Math.min(left + inThisTurn, 2 * RUSH.surplus);
    this.countedAt = now;
    this.inThisTurn = 0;
    if (this.surplus > RUSH.surplus && inThisTurn < this.prefetch / 4) this.onTrickle();
  };
}
