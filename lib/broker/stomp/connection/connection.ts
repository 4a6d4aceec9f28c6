import type { Socket } from 'node:net';
import { ConfigurationError } from '../../../common/errors.js';
import { FrameWriter, type Payload } from '../wire/frame-writer.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';
import { BrokerError } from './broker-error.js';
import { heartbeatOffer, runHeartbeat } from './heartbeat.js';
import type { ServerAddress } from './parse-url.js';
import { createClient, type StompitClient } from './stompit-client.js';

/** How long the broker gets to confirm a DISCONNECT, and with it every frame before. */
const DISCONNECT_TIMEOUT = 5000;

/** One STOMP session on one socket. Any ERROR frame ends it, and nothing is written once it has ended. */
export class Connection {
  /** Resolves with the cause. It never rejects. */
  readonly ended: Promise<Error>;
  onMessage: (frame: Frame) => void = () => {};
  private readonly writer: FrameWriter;
  private readonly client: StompitClient;
  private leaving = false;

  constructor(
    private readonly socket: Socket,
    readonly address: ServerAddress,
  ) {
    this.writer = new FrameWriter(socket);
    this.client = createClient(socket, this.writer, (frame) => {
      if (frame.command === 'MESSAGE') this.onMessage(frame);
      else this.destroy(new BrokerError(frame, this.greeting ? undefined : address.passcode));
    });
    this.ended = new Promise((resolve) => {
      const end = (error = new Error('disconnected')): void => resolve(error);
      this.client.on('error', end);
      this.client.on('end', end);
    });
  }

  /** The headers of the broker's CONNECTED frame. */
  get greeting(): FrameHeaders {
    return this.client.headers;
  }

  get isOpen(): boolean {
    return !this.leaving && !this.socket.destroyed && !this.writer.hasFinished();
  }

  async login(headers: FrameHeaders, heartbeat: number, timeout: number): Promise<void> {
    await this.answered(timeout, (done) => {
      this.client.on('connect', done);
      this.client.connect({
        ...headers,
        'accept-version': '1.1,1.2',
        'heart-beat': heartbeatOffer(heartbeat),
      });
      // Turns off stompit's own timers, to which one late heart-beat is fatal.
      this.client.setHeartbeat([0, 0]);
    });
    if (this.greeting['version'] === undefined || this.greeting['version'] === '1.0') {
      this.destroy(
        new ConfigurationError("STOMP 1.0 can't acknowledge one message by itself. Upgrade the broker"),
      );
    }
    if (!this.isOpen) throw await this.ended;
    runHeartbeat(this.socket, heartbeat, this.greeting['heart-beat'], {
      beat: () => this.writer.heartbeat(),
      onSilence: (error) => this.destroy(error),
    });
  }

  /** `headers` becomes the connection's own. `onReceipt` is never called if the connection ends first. */
  send(command: string, headers: FrameHeaders, onReceipt?: () => void, payload?: Payload): void {
    if (this.isOpen) this.client.sendFrame(command, headers, onReceipt && { onReceipt }).end(payload);
  }

  /** Writes now what would leave at the end of this turn of the event loop. */
  flush(): void {
    this.writer.flush();
  }

  /** Lets acknowledgements wait a few milliseconds for more, while `few` holds for their number. */
  gatherWhile(few: (acks: number) => boolean): void {
    this.writer.mayGather = few;
  }

  expectNewlineAfterFrames(): void {
    this.client.reader.endsInNewline = true;
  }

  setReading(reading: boolean): void {
    if (reading) this.socket.resume();
    else this.socket.pause();
  }

  /** `sendLast` writes the last frames. The DISCONNECT follows when it calls `done`, and nothing else does. */
  async disconnect(sendLast = (done: () => void): void => done()): Promise<void> {
    this.setReading(true);
    if (this.isOpen) sendLast(() => this.client.disconnect());
    this.leaving = true;
    // The receipt ends the connection, so this always rejects.
    await this.answered(DISCONNECT_TIMEOUT, () => {}).catch(() => {});
  }

  destroy(cause: Error): void {
    this.client.destroy(cause);
  }

  /** Rejects, with the connection ended, unless `ask` calls `done` in time. */
  async answered(timeout: number, ask: (done: () => void) => void): Promise<void> {
    const timer = setTimeout(() => this.destroy(new Error(`no answer within ${timeout} ms`)), timeout);
    const answer = new Promise<undefined>((resolve) => ask(() => resolve(undefined)));
    const failure = await Promise.race([answer, this.ended]);
    clearTimeout(timer);
    if (failure) throw failure;
  }
}
