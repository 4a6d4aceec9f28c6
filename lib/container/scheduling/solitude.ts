import type { CancelTimer, Clock } from '../../common/clock.js';

/** Ends a turn. */
export type Leave = () => void;

/** A handler that hangs, or awaits another in this process, must not stop the application for good. */
const PATIENCE = 30_000;

class Turn {
  running = 0;
  readonly leave: Leave;

  constructor(
    readonly alone: boolean,
    onEmpty: (turn: Turn) => void,
  ) {
    this.leave = () => void (--this.running === 0 && onEmpty(this));
  }
}

/**
 * Lets a message that is suspected of killing the process run with no other handler beside it,
 * so that the next crash is blamed on it alone. It is a readers-writer lock for the whole application.
 */
export class Solitude {
  private turn = this.newTurn(false);
  private readonly waiting: { alone: boolean; admit: (leave: Leave) => void }[] = [];
  private cancelPatience: CancelTimer | undefined;

  constructor(private readonly clock: Clock) {}

  /** Answers at once unless a suspect is involved. */
  enter(alone: boolean): Leave | Promise<Leave> {
    if (!alone && !this.turn.alone && this.waiting.length === 0) return this.join();
    return new Promise((admit) => {
      this.waiting.push({ alone, admit });
      if (this.turn.running === 0) this.nextTurn();
      else this.losePatienceLater();
    });
  }

  private join(): Leave {
    this.turn.running++;
    return this.turn.leave;
  }

  private newTurn(alone: boolean): Turn {
    return new Turn(alone, (turn) => {
      if (turn === this.turn && (turn.alone || this.waiting.length > 0)) this.nextTurn();
    });
  }

  private nextTurn(): void {
    this.cancelPatience?.();
    this.cancelPatience = undefined;
    const alone = this.waiting[0]?.alone ?? false;
    this.turn = this.newTurn(alone);
    do this.waiting.shift()?.admit(this.join());
    while (!alone && this.waiting[0]?.alone === false);
    if (this.waiting.length > 0) this.losePatienceLater();
  }

  private losePatienceLater(): void {
    this.cancelPatience ??= this.clock.after(PATIENCE, () => this.nextTurn());
  }
}
