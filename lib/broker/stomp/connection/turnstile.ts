/** RabbitMQ's listener queues 128 connections. One beyond that is dropped, and TCP retries a second later. */
const AT_ONCE = 64;
/** A broker that doesn't answer must not make every subscription wait out the others' timeouts. */
const LONGEST_TURN = 250;

/** Spreads out the handshakes of many subscriptions that connect together. */
export class Turnstile {
  private inside = 0;
  private readonly waiting: (() => void)[] = [];

  async pass<Result>(handshake: () => Promise<Result>): Promise<Result> {
    if (this.inside < AT_ONCE) this.inside++;
    else await new Promise<void>((enter) => this.waiting.push(enter));

    let left = false;
    const leave = (): void => {
      if (left) return;
      left = true;
      clearTimeout(timer);
      const next = this.waiting.shift();
      if (next) next();
      else this.inside--;
    };
    const timer = setTimeout(leave, LONGEST_TURN);
    return handshake().finally(leave);
  }
}
