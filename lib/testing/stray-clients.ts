import { ConfigurationError } from '../common/errors.js';
import type { MessageDrivenContainer } from '../container/message-driven-container.js';

interface Provided {
  readonly name: unknown;
  readonly instance: unknown;
}

/** A transport client with a `url` has a connection of its own, by which a test would send to the real broker. */
export function refuseStrayClients(providers: readonly Provided[], container: MessageDrivenContainer): void {
  const stray = providers.find(({ instance }) => isClient(instance) && instance.unwrap() !== container);
  if (!stray) return;
  throw new ConfigurationError(
    `The MessageDrivenClient "${String(stray.name)}" has its own url, which the harness can't replace. Override the provider with ` +
      'useFactory({ inject: [MessageDrivenContainer], factory: (container) => new MessageDrivenClient({ container }) }).',
  );
}

/** Goes by the name, since importing the class would need @nestjs/microservices. */
function isClient(value: unknown): value is { unwrap(): unknown } {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype?.constructor?.name === 'MessageDrivenClient' || isClient(prototype);
}
