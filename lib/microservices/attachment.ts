import { ModulesContainer } from '@nestjs/core';

type Attach = (modules: ModulesContainer) => void;

const waiting = new WeakMap<object, Attach>();
let watching = false;

/**
 * Calls back when an application takes `server` as its strategy, which is before it builds the handlers.
 * Nest gives a strategy no way to its application, but it does give the application the strategy.
 */
export function onAttach(server: object, attach: Attach): void {
  waiting.set(server, attach);
  if (watching) return;
  watching = true;
  const { prototype } = ModulesContainer;
  const addRpcTarget = Reflect.get(prototype, 'addRpcTarget') as (target: unknown) => void;
  prototype.addRpcTarget = function (this: ModulesContainer, target: unknown): void {
    addRpcTarget.call(this, target);
    waiting.get(target as object)?.(this);
  };
}
