import { SetMetadata } from '@nestjs/common';
import type { MessageContext } from '../container/delivery/message-context.js';
import type { BatchOptions, EndpointOptions } from './options/endpoint-options.js';

/** A string, so that it is the same in the ESM and the CommonJS build. */
export const ENDPOINT_METADATA = 'nestjs-message-driven:endpoints';

export interface MessageListener<Body = unknown> {
  /** May return a promise or an observable. The result is the reply, if the message asks for one. */
  onMessage(body: Body, context: MessageContext): unknown;
}

interface Handles<Input> {
  onMessage(input: Input, ...rest: never[]): unknown;
}

/** Fits a class or a method whose first parameter takes `Input`. */
export interface EndpointDecorator<Input> {
  (target: abstract new (...parameters: never[]) => Partial<Handles<Input>> & { constructor: unknown }): void;
  <Method extends Handles<Input>['onMessage']>(
    target: object,
    key: string | symbol,
    descriptor: TypedPropertyDescriptor<Method>,
  ): void;
}

type Folding<Body, Aggregate> = EndpointOptions<Body, Aggregate> & {
  batch: { aggregationStrategy: NonNullable<BatchOptions<Body, Aggregate>['aggregationStrategy']> };
};
type Batching<Body> = EndpointOptions<Body> & { batch: object };

// Any class decorator makes a class injectable. Applying `Injectable` too would erase a scope that the user set.

/** Has the container call this class's `onMessage`, or this method, for each message of a destination. */
export function MessageDriven<Body, Aggregate>(
  options: Folding<Body, Aggregate>,
): EndpointDecorator<Aggregate>;
export function MessageDriven<Body>(options: Batching<Body>): EndpointDecorator<Body[]>;
export function MessageDriven<Body>(options?: EndpointOptions<Body>): EndpointDecorator<Body>;
export function MessageDriven<Body, Aggregate>(
  destination: string,
  options: Folding<Body, Aggregate>,
): EndpointDecorator<Aggregate>;
export function MessageDriven<Body>(destination: string, options: Batching<Body>): EndpointDecorator<Body[]>;
export function MessageDriven<Body>(
  destination: string,
  options?: EndpointOptions<Body>,
): EndpointDecorator<Body>;
export function MessageDriven(
  first?: string | EndpointOptions,
  second?: EndpointOptions,
): EndpointDecorator<unknown> {
  const options = typeof first === 'string' ? { ...second, destination: first } : (first ?? { ...second });

  return (target: object, key?: string | symbol): void => {
    // Kept on the class, where it survives other decorators that wrap the method.
    const type = (key === undefined ? target : target.constructor) as new () => object;
    const earlier = (Reflect.getOwnMetadata(ENDPOINT_METADATA, type) ?? []) as DecoratedEndpoint[];
    SetMetadata(ENDPOINT_METADATA, [...earlier, { method: key, options }])(type);
  };
}

export interface DecoratedEndpoint {
  /** Undefined if the class itself is decorated. */
  readonly method: string | symbol | undefined;
  readonly options: unknown;
}
