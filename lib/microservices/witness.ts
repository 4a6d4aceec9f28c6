import { Catch, type ExceptionFilter, type Type, UseFilters } from '@nestjs/common';
import { MetadataScanner, type ModulesContainer } from '@nestjs/core';
import { isObservable, Observable } from 'rxjs';
import { UnitNote } from '../transaction/unit-note.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';

// Nest turns a controller's error into `{ status: 'error', message: 'Internal server error' }`, and into a success if
// an async filter returns nothing. A witness notes what really happened, and changes nothing that Nest does.

const PATTERN_KEY = 'microservices:pattern';

export interface Testimony {
  /** The method was called, so the guards and the pipes had let the message pass. */
  entered: boolean;
  failure: { readonly error: unknown } | undefined;
}

type Method = (this: unknown, ...parameters: unknown[]) => unknown;

const testimonies = new UnitNote<Testimony>();
const witnessed = new WeakSet<object>();

/** Call it in a handler, before Nest's pipeline. The calls within one unit of work never overlap. */
export function beginTestimony(): Testimony {
  const testimony = { entered: false, failure: undefined };
  testimonies.set(UnitOfWork.current() as UnitOfWork, testimony);
  return testimony;
}

/** Nest asks `error instanceof Type` to choose a filter. This type looks at each error, and matches none. */
class EveryError {
  static [Symbol.hasInstance](error: unknown): boolean {
    const testimony = testimonies.get(UnitOfWork.current());
    if (testimony) testimony.failure ??= { error };
    return false;
  }
}

@Catch(EveryError)
class WitnessFilter implements ExceptionFilter {
  catch(error: unknown): never {
    throw error;
  }
}

/** Puts a witness on each method of a controller that has a pattern. */
export function witnessControllers(modules: ModulesContainer): void {
  const scanner = new MetadataScanner();
  for (const { metatype } of [...modules.values()].flatMap(({ controllers }) => [...controllers.values()])) {
    const prototype = (metatype as Type).prototype as Record<string, Method>;
    for (const key of scanner.getAllMethodNames(prototype)) witness(prototype, key);
  }
}

function witness(prototype: Record<string, Method>, key: string): void {
  if (!Object.hasOwn(prototype, key))
    return witness(Object.getPrototypeOf(prototype) as typeof prototype, key);
  const method = prototype[key] as Method;
  if (witnessed.has(method) || !Reflect.hasMetadata(PATTERN_KEY, method)) return;

  const value: Method = function (...parameters) {
    const unit = UnitOfWork.current();
    const testimony = unit && testimonies.get(unit);
    if (!testimony) return method.apply(this, parameters);
    testimony.entered = true;
    return failingIn(unit, method.apply(this, parameters));
  };
  Object.defineProperty(value, 'name', { value: method.name });
  for (const name of Reflect.getOwnMetadataKeys(method)) {
    Reflect.defineMetadata(name, Reflect.getOwnMetadata(name, method), value);
  }
  // Of a method's filters, Nest asks the last one first.
  UseFilters(new WitnessFilter())(prototype, key, { value });
  witnessed.add(value);
  prototype[key] = value;
}

/** A stream may fail from a socket's callback, where no one could tell which message it belongs to. */
function failingIn(unit: UnitOfWork, result: unknown): unknown {
  if (result instanceof Promise) return result.then((value) => failingIn(unit, value));
  if (!isObservable(result)) return result;
  return new Observable((subscriber) =>
    result.subscribe({
      next: (value) => subscriber.next(value),
      error: (error: unknown) => unit.run(() => subscriber.error(error)),
      complete: () => subscriber.complete(),
    }),
  );
}
