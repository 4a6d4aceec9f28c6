import { LIMITS } from '../common/limits.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import type { IncomingMessage } from '../message/message.js';
import { type DeadMessage, describeDead } from './dead-message.js';

export interface ListOptions {
  readonly offset?: number;
  /** 50 unless set, and 1,000 at most. */
  readonly limit?: number;
}

/** Picks one page from the messages that pass by. */
export class Page {
  private readonly collected: DeadMessage[] = [];
  private readonly limit: number;
  private readonly offset: number;
  private passed = 0;
  private bytes = 0;

  constructor(
    private readonly settings: EndpointSettings,
    { offset = 0, limit = 50 }: ListOptions,
  ) {
    const fault = (what: string): Error =>
      new RangeError(`Can't list the dead messages of endpoint "${settings.name}" with ${what}.`);
    if (!Number.isSafeInteger(offset) || offset < 0)
      throw fault(`an offset of ${offset}. Give a whole number from 0`);
    if (!Number.isInteger(limit) || limit < 1 || limit > LIMITS.deadPage)
      throw fault(`a limit of ${limit}. Give a whole number from 1 to ${LIMITS.deadPage}`);
    this.offset = offset;
    this.limit = limit;
  }

  get end(): number {
    return this.offset + this.limit;
  }

  get full(): boolean {
    return this.collected.length === this.limit;
  }

  /** Sorted, since a broker may serve a higher `priority` first. */
  get messages(): DeadMessage[] {
    return this.collected.sort((a, b) => a.failedAt.getTime() - b.failedAt.getTime());
  }

  clear(): void {
    this.collected.length = this.passed = this.bytes = 0;
  }

  add(message: IncomingMessage): void {
    if (this.passed++ < this.offset) return;
    const fits = this.bytes === 0 || this.bytes + message.body.length <= LIMITS.deadPageBytes;
    if (fits) this.bytes += message.body.length;
    this.collected.push(describeDead(message, this.settings, fits));
  }
}
