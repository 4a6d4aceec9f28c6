import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { MessageDrivenContainer } from '../../container/message-driven-container.js';
import { DeadMessages } from '../../dead-messages/dead-messages.js';
import { CONSOLE_SETTINGS, type ConsoleSettings } from '../console-options.js';
import { viewOf } from './dead-message-view.js';
import { INSTANCE } from './instance.js';
import { endpointName, operation, Operations } from './operations.js';
import { Replays } from './replays.js';
import type { DeadMessagePage, Overview, TransactionsView } from './views.js';

const LARGEST_PAGE = 100;

/** What a GET can ask. */
@Injectable()
export class Queries extends Operations {
  protected readonly operations;

  constructor(
    @Inject(CONSOLE_SETTINGS) private readonly settings: ConsoleSettings,
    @Inject(MessageDrivenContainer) private readonly container: MessageDrivenContainer,
    @Inject(DeadMessages) private readonly dead: DeadMessages,
    @Inject(Replays) private readonly replays: Replays,
  ) {
    super();
    const page = z.object({
      endpoint: endpointName(container),
      offset: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(1).max(LARGEST_PAGE).default(20),
    });
    this.operations = {
      overview: operation(z.unknown(), () => this.overview()),
      transactions: operation(z.unknown(), () => this.transactions()),
      'dead-messages': operation(page, ({ endpoint, offset, limit }) => this.page(endpoint, offset, limit)),
    };
  }

  /** It asks neither a broker nor the database, so it answers at once during an outage. */
  private overview(): Overview {
    return {
      instance: INSTANCE,
      partition: this.container.partition,
      readOnly: this.settings.readOnly,
      time: Date.now(),
      connections: this.container.connections(),
      endpoints: this.container.endpoints(),
      replays: this.replays.latest(),
    };
  }

  private async transactions(): Promise<TransactionsView> {
    const status = await this.container.transactions();
    return { status, inDoubt: status?.inDoubt && !status.error ? await this.container.inDoubt() : [] };
  }

  private async page(endpoint: string, offset: number, limit: number): Promise<DeadMessagePage> {
    const messages = await this.dead.list(endpoint, { offset, limit: limit + 1 });
    return { messages: messages.slice(0, limit).map(viewOf), more: messages.length > limit };
  }
}
