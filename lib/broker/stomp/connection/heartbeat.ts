import type { Socket } from 'node:net';

/** How many intervals may pass in silence. A broker can itself take two between heart-beats. */
const GRACE = 3;

/** We promise less than we send, since ActiveMQ gives no grace and our event loop may be busy. */
export function heartbeatOffer(interval: number): string {
  return `${Math.ceil(interval) * GRACE},${Math.ceil(interval)}`;
}

interface HeartbeatActions {
  beat(): void;
  onSilence(error: Error): void;
}

/** Sends and watches heart-beats, on one timer. `answer` is the header of the broker's CONNECTED frame. */
export function runHeartbeat(
  socket: Socket,
  interval: number,
  answer: string | undefined,
  actions: HeartbeatActions,
): void {
  const [brokerSends = 0, brokerExpects = 0] = (answer ?? '')
    .split(',')
    .map((text) => Math.max(Number(text) || 0, 0));
  // Artemis expects heart-beats even from a client that offered none.
  const period = Math.min(interval || Infinity, brokerExpects / GRACE || Infinity);
  const patience = interval > 0 && brokerSends > 0 ? Math.max(interval, brokerSends) * GRACE : Infinity;
  if (brokerExpects <= 0 && patience === Infinity) return;

  let bytesRead = socket.bytesRead;
  // Counted in ticks: however long our own event loop is blocked, that is one tick.
  let silentTicks = 0;
  const timer = setInterval(() => {
    silentTicks = socket.bytesRead === bytesRead && !socket.isPaused() ? silentTicks + 1 : 0;
    bytesRead = socket.bytesRead;
    if (silentTicks * period >= patience) actions.onSilence(new Error(`no heart-beat for ${patience} ms`));
    else if (brokerExpects > 0) actions.beat();
  }, period);
  socket.once('close', () => clearInterval(timer));
}
