import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { LARGEST_POOL, MessageDrivenContainer } from '../../container/message-driven-container.js';
import { DeadMessages } from '../../dead-messages/dead-messages.js';
import { endpointName, operation, Operations } from './operations.js';
import { Replays } from './replays.js';

const MOST_IDS = 1000;

/** What a POST can do. */
@Injectable()
export class Changes extends Operations {
  protected readonly operations;

  constructor(
    @Inject(MessageDrivenContainer) container: MessageDrivenContainer,
    @Inject(DeadMessages) dead: DeadMessages,
    @Inject(Replays) replays: Replays,
  ) {
    super();
    // Strict, so that a misspelt "ids" is not taken for a replay of everything.
    const target = z.strictObject({ endpoint: endpointName(container) });
    const ids = z.array(z.string()).min(1).max(MOST_IDS);
    const size = z.int().min(1).max(LARGEST_POOL);
    const statusAfter = (endpoint: string, change: Promise<void>): Promise<object> =>
      change.then(() => container.endpoint(endpoint));

    this.operations = {
      pause: operation(target, ({ endpoint }) => statusAfter(endpoint, container.pause(endpoint))),
      resume: operation(target, ({ endpoint }) => statusAfter(endpoint, container.resume(endpoint))),
      resize: operation(target.extend({ size }), ({ endpoint, size }) =>
        statusAfter(endpoint, container.resize(endpoint, size)),
      ),
      recover: operation(z.unknown(), async () => ({ sent: await container.recover() })),
      replay: operation(target.extend({ ids: ids.optional() }), ({ endpoint, ids }) =>
        replays.start(endpoint, ids),
      ),
      'cancel-replay': operation(target, ({ endpoint }) => replays.cancel(endpoint)),
      discard: operation(target.extend({ ids }), async ({ endpoint, ids }) => ({
        discarded: await dead.discard(endpoint, ids),
      })),
    };
  }
}
