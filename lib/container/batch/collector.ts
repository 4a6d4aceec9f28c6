import type { CancelTimer, Clock } from '../../common/clock.js';
import type { BatchSettings } from '../endpoint-settings.js';
import type { HeldMessage } from '../held-message.js';
import { type CompletedBy, Job } from '../scheduling/job.js';
import { place } from './place.js';

interface Group {
  readonly name: string | undefined;
  readonly messages: [HeldMessage, ...HeldMessage[]];
  readonly bodies: unknown[];
  readonly cancelTimer: CancelTimer;
}

/** Gathers one connection's messages into batches. It stores nothing: they stay on the broker meanwhile. */
export class Collector {
  private readonly groups = new Map<string | undefined, Group>();
  private readonly groupOfKey = new Map<string, Group>();
  private readonly startedAt: number;
  private collected = 0;

  constructor(
    private readonly settings: BatchSettings,
    private readonly clock: Clock,
    /** How long the broker lets a message be held. */
    private readonly longestHold: number,
    private readonly onBatch: (job: Job) => void,
  ) {
    this.startedAt = clock.now();
  }

  add(message: HeldMessage): void {
    if (message.parked || message.crashes > 0) return this.addAlone(message);
    let placement;
    try {
      placement = place(message, this.settings, (name) => this.groups.get(name)?.bodies ?? []);
    } catch {
      // Alone, it meets the same error in an attempt of its own.
      return this.addAlone(message);
    }

    const group = this.join(message, placement.group, placement.bodies);
    if (placement.completes) this.complete(group, 'predicate');
    else if (group.messages.length >= this.settings.completionSize) this.complete(group, 'size');
    else if (message.window.full) this.makeRoom(message.window.count / 2);
  }

  /** Runs a message as a batch of one, after the messages of its key that came before it. */
  addAlone(message: HeldMessage): void {
    this.keepOrder(message, undefined);
    this.onBatch(new Job([message], 'isolation'));
  }

  clear(): void {
    for (const group of this.groups.values()) this.remove(group);
  }

  private join(message: HeldMessage, name: string | undefined, bodies: unknown[]): Group {
    let group = this.groups.get(name);
    this.keepOrder(message, group);
    if (group) group.messages.push(message);
    else this.groups.set(name, (group = this.open(name, message, bodies)));
    if (message.orderKey !== undefined) this.groupOfKey.set(message.orderKey, group);
    this.collected++;
    return group;
  }

  private open(name: string | undefined, first: HeldMessage, bodies: unknown[]): Group {
    const { completionTimeout = Infinity, completionInterval: interval } = this.settings;
    const untilTick = interval ? interval - ((this.clock.now() - this.startedAt) % interval) : Infinity;
    const wait = Math.min(completionTimeout, untilTick, this.longestHold);
    const reason = wait === completionTimeout ? 'timeout' : wait === untilTick ? 'interval' : 'capacity';
    const cancelTimer = this.clock.after(wait, () => this.complete(group, reason));
    const group: Group = { name, messages: [first], bodies, cancelTimer };
    return group;
  }

  /** Batches run in the order in which they complete, so a key is in one open batch at most. */
  private keepOrder({ orderKey }: HeldMessage, next: Group | undefined): void {
    const earlier = orderKey === undefined ? undefined : this.groupOfKey.get(orderKey);
    if (earlier && earlier !== next) this.complete(earlier, 'order');
  }

  /** No message can arrive to fill a batch, so the oldest go as they are. */
  private makeRoom(mayKeep: number): void {
    for (const group of this.groups.values()) {
      if (this.collected <= mayKeep) return;
      this.complete(group, 'capacity');
    }
  }

  private complete(group: Group, reason: CompletedBy): void {
    this.remove(group);
    this.onBatch(new Job(group.messages, reason));
  }

  private remove(group: Group): void {
    group.cancelTimer();
    this.groups.delete(group.name);
    this.collected -= group.messages.length;
    for (const { orderKey } of group.messages) if (orderKey !== undefined) this.groupOfKey.delete(orderKey);
  }
}
