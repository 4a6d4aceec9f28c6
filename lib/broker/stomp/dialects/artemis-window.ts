import type { SubscriptionRequest } from '../../broker.js';
import type { FrameHeaders } from '../wire/frame.js';
import type { SubscribePlan, BrokerWindow } from './dialect.js';

const GUESSED_MESSAGE_BYTES = 2048;
const WIDEST = 256 * 1024 * 1024;

/**
 * Artemis counts its prefetch in bytes, and a consumer's can't change. A wide window would take work from
 * other instances, so ours starts narrow. When it proves too narrow, one more consumer adds its own.
 */
export class ArtemisWindow {
  /** Set while the broker has yet to accept another consumer. */
  private asking = false;
  private oneConsumerOnly = false;
  private bytes = 0;

  /** For a source where another consumer would get its own copies. It has no one to take work from. */
  fixed(headers: FrameHeaders): SubscribePlan {
    return { headers: withWindow(headers, WIDEST) };
  }

  growing(headers: FrameHeaders, { prefetch }: SubscriptionRequest): SubscribePlan {
    this.asking = false;
    if (this.oneConsumerOnly) return this.fixed(headers);
    this.bytes = Math.min(prefetch * GUESSED_MESSAGE_BYTES, WIDEST);

    const onArrival = (window: BrokerWindow): void => {
      const { count, bytes } = window;
      // Our count leaves out a byte of padding for each message.
      if (count >= prefetch || bytes + count < this.bytes || this.bytes >= WIDEST) return;
      const wanted = Math.max(Math.ceil((bytes / count) * prefetch * 1.1), 2 * this.bytes);
      const added = Math.min(wanted, WIDEST) - this.bytes;
      this.bytes += added;
      this.asking = true;
      const another = { ...withWindow(headers, added), id: `wider-${this.bytes}` };
      window.addConsumer(another, () => (this.asking = false));
    };
    return { headers: withWindow(headers, this.bytes), onArrival };
  }

  /** After an error: a queue with `max-consumers` refuses another. */
  learn(): boolean {
    this.oneConsumerOnly ||= this.asking;
    return this.asking;
  }
}

function withWindow(headers: FrameHeaders, bytes: number): FrameHeaders {
  return { ...headers, 'consumer-window-size': String(bytes) };
}
