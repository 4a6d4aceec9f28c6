import { ConflictException, Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { errorMessage } from '../../common/describe-error.js';
import { DeadMessages } from '../../dead-messages/dead-messages.js';
import type { Replay } from './views.js';

type Progress = { -readonly [Key in keyof Replay]: Replay[Key] };

interface Run {
  readonly progress: Progress;
  readonly cancellation: AbortController;
  readonly ended: Promise<void>;
}

/** A replay outlives its request, so neither a proxy's timeout nor a closed tab ends it. */
@Injectable()
export class Replays implements OnModuleDestroy {
  private readonly byEndpoint = new Map<string, Run>();

  constructor(@Inject(DeadMessages) private readonly dead: DeadMessages) {}

  latest(): Replay[] {
    return [...this.byEndpoint.values()].map(({ progress }) => progress);
  }

  start(endpoint: string, ids: readonly string[] | undefined): Replay {
    if (this.byEndpoint.get(endpoint)?.progress.state === 'running')
      throw new ConflictException(`Endpoint "${endpoint}" has a replay running. Wait for it, or cancel it.`);
    const progress: Progress = {
      id: randomUUID(),
      endpoint,
      state: 'running',
      replayed: 0,
      total: ids?.length,
    };
    const cancellation = new AbortController();
    const ended = this.run(progress, ids, cancellation.signal);
    this.byEndpoint.set(endpoint, { progress, cancellation, ended });
    return progress;
  }

  async cancel(endpoint: string): Promise<Replay> {
    const run = this.byEndpoint.get(endpoint);
    if (!run) throw new ConflictException(`Endpoint "${endpoint}" has had no replay on this instance.`);
    run.cancellation.abort();
    await run.ended;
    return run.progress;
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([...this.byEndpoint.keys()].map((endpoint) => this.cancel(endpoint)));
  }

  private async run(
    progress: Progress,
    ids: readonly string[] | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const onProgress = (replayed: number): void => void (progress.replayed = replayed);
    try {
      onProgress(await this.dead.replay(progress.endpoint, ids, { signal, onProgress }));
    } catch (error) {
      if (error !== signal.reason) progress.error = errorMessage(error);
    }
    progress.state = progress.error !== undefined ? 'failed' : signal.aborted ? 'cancelled' : 'finished';
  }
}
