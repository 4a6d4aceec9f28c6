import { type CustomTransportStrategy, type MessageHandler, Server } from '@nestjs/microservices';
import { ReplaySubject } from 'rxjs';
import { ConfigurationError } from '../common/errors.js';
import type { Handler } from '../container/delivery/message-context.js';
import type { MessageDrivenContainer } from '../container/message-driven-container.js';
import type { EndpointOptions } from '../module/options/endpoint-options.js';
import type { MessageDrivenModuleOptions } from '../module/options/module-options.js';
import { resolveEndpoint } from '../module/options/resolve-endpoint.js';
import { onAttach } from './attachment.js';
import { PatternEndpoint } from './pattern-endpoint.js';
import { runtimeFor, type ServerRuntime } from './server-runtime.js';
import { reportStatus, type TransportEvents, type TransportStatus } from './status.js';
import { witnessControllers } from './witness.js';

/** Binds a handler to this transport alone: `@EventPattern('orders', MESSAGE_DRIVEN_TRANSPORT)`. */
export const MESSAGE_DRIVEN_TRANSPORT: symbol = Symbol.for('nestjs-message-driven');

/** `url` is required unless the application imports `MessageDrivenModule`. */
export type MessageDrivenServerOptions = Partial<MessageDrivenModuleOptions>;

/** A transport strategy that runs `@EventPattern` and `@MessagePattern` handlers as endpoints of the container. */
export class MessageDrivenServer
  extends Server<TransportEvents, TransportStatus>
  implements CustomTransportStrategy
{
  override transportId = MESSAGE_DRIVEN_TRANSPORT;
  private readonly endpoints = new Map<string, PatternEndpoint>();
  private readonly container$ = new ReplaySubject<MessageDrivenContainer>(1);
  private readonly noStartHook = this.onProcessingStartHook;
  private attachment: ServerRuntime | undefined;
  private listening: Promise<void> | undefined;
  private endStatus: (() => void) | undefined;

  constructor(options: MessageDrivenServerOptions = {}) {
    super();
    onAttach(this, (modules) => {
      this.attachment = runtimeFor(options, modules);
      witnessControllers(modules);
      this.endStatus = reportStatus(this.attachment.runtime, this._status$);
      this.container$.next(this.attachment.runtime.container);
    });
  }

  override addHandler(
    pattern: unknown,
    handler: MessageHandler,
    isEvent: boolean = false,
    extras: EndpointOptions = {},
  ): void {
    const name = PatternEndpoint.nameOf(pattern, extras);
    const endpoint = this.endpoints.get(name) ?? new PatternEndpoint(name, pattern, isEvent);
    endpoint.add(pattern, handler, isEvent, extras);
    this.endpoints.set(name, endpoint);
    this.attached().runtime.names.expect(name);
  }

  listen(callback: (error?: unknown) => void): void {
    (this.listening ??= this.start()).then(() => callback(), callback);
  }

  /** Waits for the running handlers. A container that is the module's is closed by the module. */
  async close(): Promise<void> {
    const { runtime, shared } = this.attachment ?? {};
    await (shared ? runtime?.drain() : runtime?.close());
    this.endStatus?.();
  }

  on<Name extends keyof TransportEvents, Listener extends TransportEvents[Name] = TransportEvents[Name]>(
    name: Name,
    listener: Listener,
  ): void {
    this.container$.subscribe((container) => container.on(name, listener));
  }

  unwrap<Container = MessageDrivenContainer>(): Container {
    return this.attached().runtime.container as Container;
  }

  private async start(): Promise<void> {
    const { runtime, shared, settings, findProvider } = this.attached();
    await runtime.orClose(async () => {
      await runtime.connect();
      if (!settings.consume) return;
      for (const { name: origin, options, handle } of this.endpoints.values()) {
        const endpoint = resolveEndpoint({ origin, options, findProvider }, settings, runtime.partitions);
        runtime.register(`the pattern ${origin}`, endpoint, this.withHooks(handle));
      }
      // The module checks its own names, and starts every endpoint, once the application's providers are ready.
      const ofModule = shared ? runtime.settings.endpoints : {};
      runtime.names.check(Object.keys(settings.endpoints).filter((name) => !Object.hasOwn(ofModule, name)));
      if (!shared || runtime.activated) await runtime.activate();
    });
  }

  /** Instrumentation sets these two hooks. */
  private withHooks(handle: PatternEndpoint['handle']): Handler {
    if (this.onProcessingStartHook === this.noStartHook && !this.onProcessingEndHook) return handle;
    return (input, context) =>
      new Promise((resolve, reject) => {
        const end = (): void => this.onProcessingEndHook?.(this.transportId, context as never);
        const run = (): Promise<void> => handle(input, context).finally(end).then(resolve, reject);
        Promise.resolve(this.onProcessingStartHook(this.transportId, context as never, run)).catch(reject);
      });
  }

  private attached(): ServerRuntime {
    if (this.attachment) return this.attachment;
    throw new ConfigurationError(
      'MessageDrivenServer belongs to no application. Pass it as the "strategy" of createMicroservice or ' +
        'connectMicroservice, with Nest 11.1.4 or later.',
    );
  }
}
