import { EventEmitter, getEventListeners } from 'node:events';
import { Socket } from 'node:net';
import { queryObjects } from 'node:v8';

export interface Vitals {
  heapKilobytes: number;
  timers: number;
  listeners: number;
  sockets: number;
}

/** Returns the function that measures this process. Call it before anything is started. */
export function watchVitals(): () => Vitals {
  const Timeout = setTimeout(() => {}).constructor;
  const listenedTo = new Map<WeakRef<any>, Set<string | symbol>>();
  const known = new WeakMap<object, Set<string | symbol>>();

  function watch(prototype: object, method: string): void {
    const original = prototype[method];
    prototype[method] = function (this: object, event: string, ...rest: unknown[]) {
      if (!known.has(this)) listenedTo.set(new WeakRef(this), known.set(this, new Set()).get(this)!);
      known.get(this)!.add(event);
      return original.call(this, event, ...rest);
    };
  }
  for (const method of ['on', 'addListener', 'prependListener']) watch(EventEmitter.prototype, method);
  watch(EventTarget.prototype, 'addEventListener');

  // It collects the garbage first, and so counts all that is still reachable, unreferenced timers included.
  const count = (type: any) => queryObjects(type, { format: 'count' });

  return () => {
    const [timers, sockets] = [count(Timeout), count(Socket)];
    let listeners = 0;
    for (const [reference, events] of listenedTo) {
      const target = reference.deref();
      if (!target) listenedTo.delete(reference);
      else for (const event of events) listeners += getEventListeners(target, event).length;
    }
    gc!();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return { heapKilobytes: Math.round((heapUsed + arrayBuffers) / 1024), timers, listeners, sockets };
  };
}
