import type { Observer } from 'rxjs';
import type { EventListener, MessageDrivenEvents } from '../container/events.js';
import type { Runtime } from '../module/runtime.js';

/** It is `connected` while every broker is. */
export type TransportStatus = 'connected' | 'disconnected';

/** What `on` takes: the container's events. */
export type TransportEvents = { [Name in keyof MessageDrivenEvents]: EventListener<Name> };

/** Returns the function that ends the reports. */
export function reportStatus(
  { container, connected }: Runtime,
  observer: Observer<TransportStatus>,
): () => void {
  const report = (): void => {
    const states = container.connections().map(({ state }) => state);
    if (states.every((state) => state === 'connected')) observer.next('connected');
    else if (states.some((state) => state === 'down')) observer.next('disconnected');
  };
  if (connected) report();
  const stop = container.on('connection', report);
  return () => {
    stop();
    observer.next('disconnected');
  };
}
