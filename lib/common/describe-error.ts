import { inspect, types } from 'node:util';

export interface ErrorDescription {
  readonly type: string;
  readonly message: string;
}

/** Anything can be thrown, including values whose getters throw in turn. */
export function describeError(thrown: unknown): ErrorDescription {
  try {
    if (thrown instanceof Error || types.isNativeError(thrown)) {
      const type = thrown.name === 'Error' ? thrown.constructor.name : thrown.name;
      return { type: String(type), message: String(thrown.message) };
    }
    const message = typeof thrown === 'string' ? thrown : inspect(thrown, { breakLength: Infinity });
    return { type: typeof thrown, message };
  } catch {
    return { type: typeof thrown, message: 'The thrown value could not be read' };
  }
}

export function errorMessage(thrown: unknown): string {
  return describeError(thrown).message;
}
