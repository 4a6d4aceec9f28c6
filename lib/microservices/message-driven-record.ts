import type { RequestOptions, SendOptions } from '../producer/send-options.js';

/** Give it to a client's `emit` or `send` in place of the body, to set headers and other options. */
export class MessageDrivenRecord<Body = unknown> {
  constructor(
    readonly body: Body,
    readonly options: SendOptions | RequestOptions = {},
  ) {}

  static from(data: unknown): MessageDrivenRecord {
    return data instanceof MessageDrivenRecord ? data : new MessageDrivenRecord(data);
  }
}
