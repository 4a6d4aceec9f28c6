import type { InjectionToken } from '@nestjs/common';
import type { ModuleRef } from '@nestjs/core';

/** Returns the application's one instance for a token, or undefined. */
export type FindProvider = (token: unknown) => unknown;

export function providerFinder(moduleRef: ModuleRef): FindProvider {
  return (token) => {
    try {
      return moduleRef.get<unknown>(token as InjectionToken, { strict: false });
    } catch {
      return undefined;
    }
  };
}
