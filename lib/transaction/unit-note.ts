import type { UnitOfWork } from './unit-of-work.js';

/** A value for each unit of work. A `WeakMap` would keep every unit alive until the next full collection. */
export class UnitNote<Value> {
  get(unit: UnitOfWork | undefined): Value | undefined {
    return unit?.notes?.get(this) as Value | undefined;
  }

  set(unit: UnitOfWork, value: Value): void {
    (unit.notes ??= new Map()).set(this, value);
  }
}
