import { type ArgumentMetadata, ParseArrayPipe, type PipeTransform } from '@nestjs/common';
import type { BatchSettings } from '../../container/endpoint-settings.js';
import type { MessageHost } from './message-host.js';
import {
  type BeanMethod,
  type ParameterDecoration,
  parameterDecorations,
  parameterTypes,
} from './nest-metadata.js';

/** Nest's numbers for `@Payload()`, which `@Body()` shares, and for `@Ctx()`. */
const PAYLOAD = '3';
const CONTEXT = '6';

export interface Parameter extends ParameterDecoration {
  readonly role: 'payload' | 'context' | 'custom';
  /** What its pipes are told. */
  readonly metadata: ArgumentMetadata;
}

/** With no decorator, the first parameter is the payload and the second is the context. */
export function parametersOf(
  method: BeanMethod,
  batched: boolean,
  fault: (message: string) => Error,
): Parameter[] {
  const byIndex = new Map<number, [string, ParameterDecoration]>([
    [0, [PAYLOAD, { index: 0 }]],
    [1, [CONTEXT, { index: 1 }]],
  ]);
  for (const entry of parameterDecorations(method)) byIndex.set(entry[1].index, entry);
  const types = parameterTypes(method);

  return [...byIndex.values()].map(([kind, decoration]) => {
    const { index, data, schema, factory } = decoration;
    const role = factory ? 'custom' : kind === PAYLOAD ? 'payload' : 'context';
    if (role === 'context' && kind !== CONTEXT) {
      throw fault(
        `has an HTTP decorator on parameter ${index + 1}. Use @Payload(), @Ctx() or @MessageHeader().`,
      );
    }
    // A batch's pipes see one message at a time, and the declared type is that of the whole.
    const metatype = batched && role === 'payload' ? undefined : types?.[index];
    const metadata = { type: role === 'payload' ? 'body' : 'custom', metatype, data, schema };
    return { ...decoration, role, metadata: metadata as ArgumentMetadata };
  });
}

/** The value for one parameter. In a batch, each body goes through the pipes before it is folded. */
export async function argumentFor(
  { role, data, factory, metadata }: Parameter,
  pipes: readonly PipeTransform[],
  host: MessageHost,
  batch: BatchSettings | undefined,
): Promise<unknown> {
  if (role === 'context') return host.context;
  if (factory) return transform(await factory(data, host), pipes, metadata);
  if (!batch) return transform(pick(host.data, data), pipes, metadata);

  const itemPipes = pipes.map((pipe) => (pipe instanceof ParseArrayPipe ? forOneItem(pipe) : pipe));
  const fold = data === undefined ? batch.aggregationStrategy : undefined;
  const values: unknown[] = [];
  let aggregate: unknown;
  for (const { body, headers } of host.context.messages) {
    const value = await transform(pick(body, data), itemPipes, metadata);
    if (fold) aggregate = fold(aggregate, value, headers);
    else values.push(value);
  }
  return fold ? aggregate : values;
}

async function transform(
  value: unknown,
  pipes: readonly PipeTransform[],
  metadata: ArgumentMetadata,
): Promise<unknown> {
  for (const pipe of pipes) value = await pipe.transform(value, metadata);
  return value;
}

/** Only the body's own properties: `@Payload('constructor')` must not find a function. */
function pick(body: unknown, key: unknown): unknown {
  if (typeof key !== 'string') return body;
  return typeof body === 'object' && body !== null && Object.hasOwn(body, key)
    ? Reflect.get(body, key)
    : undefined;
}

function forOneItem(pipe: ParseArrayPipe): PipeTransform {
  return {
    transform: async (value, metadata) => ((await pipe.transform([value], metadata)) as unknown[])[0],
  };
}
