import type { CanActivate, ModuleMetadata, Type } from '@nestjs/common';
import { z } from 'zod';
import { mustBe } from '../module/options/must-be.js';
import { validate } from '../module/options/validate.js';

type Guard = Type<CanActivate> | CanActivate;

export interface MessageDrivenConsoleOptions {
  /** Decides who may use the console. Each of a list must consent. */
  readonly guard: Guard | readonly Guard[];
  /** The modules that export what a guard class injects. */
  readonly imports?: ModuleMetadata['imports'];
  /** Where it is served, below any global prefix. Default `message-driven`. */
  readonly path?: string;
  /** Refuses every change. Default false. */
  readonly readOnly?: boolean;
}

export type ConsoleSettings = z.output<typeof schema>;
export const CONSOLE_SETTINGS = 'nestjs-message-driven:console';

/** Nest passes over a guard that has no `canActivate`, which would leave the console open. */
function isGuard(value: unknown): boolean {
  const instance: unknown = typeof value === 'function' ? value.prototype : value;
  return typeof (instance as Partial<CanActivate> | undefined)?.canActivate === 'function';
}

const PATH = /^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/;
const PATH_FAULT = mustBe('a path with no parameters or wildcards, such as "admin/messaging"');

const schema = z.strictObject({
  guard: z
    .custom<Guard | Guard[]>(
      (value) => (Array.isArray(value) ? value.length > 0 && value.every(isGuard) : isGuard(value)),
      'must be a class or an object with a canActivate method, since the console shows and discards messages',
    )
    .transform((guards) => [guards].flat()),
  imports: z.custom<ModuleMetadata['imports']>(Array.isArray, 'must be a list of modules').optional(),
  path: z
    .string(PATH_FAULT)
    .transform((path) => path.trim().replace(/^\/|\/$/g, ''))
    .pipe(z.string().regex(PATH, PATH_FAULT))
    .default('message-driven'),
  readOnly: z.boolean(mustBe('true or false')).default(false),
});

export function parseConsoleOptions(options: Partial<MessageDrivenConsoleOptions> = {}): ConsoleSettings {
  return validate('MessageDrivenConsoleModule', schema, { guard: undefined, ...options });
}
