import { z } from 'zod';
import { errorMessage } from '../../common/describe-error.js';
import { suggestName } from '../../common/suggest-name.js';
import { checkName, parseAddress } from '../../message/parse-address.js';
import { mustBe } from './must-be.js';

// Settings often come from environment variables, so text that spells a number or a boolean counts as one.
const NUMERIC = /^\s*-?\d+(\.\d+)?(e\d+)?\s*$/i;
const BROKER_URL = /:\/\/.*@|stomp[a-z+]*:\/\//is;

export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const upTo = most === Number.MAX_SAFE_INTEGER ? ' up' : ` to ${most}`;
  const error = mustBe(`a whole number from ${least}${upTo}`);
  return z.preprocess(
    numberFromText,
    z.number(error).refine((n) => Number.isInteger(n) && n >= least && n <= most, error),
  );
}

export function milliseconds(least: number = 1): z.ZodType<number> {
  const error = mustBe(`a number of milliseconds from ${least} up`);
  return z.preprocess(numberFromText, z.number(error).min(least, error).max(Number.MAX_SAFE_INTEGER, error));
}

export const flag: z.ZodType<boolean> = z.preprocess(
  (value) => (typeof value === 'string' ? (z.stringbool().safeParse(value.trim()).data ?? value) : value),
  z.boolean(mustBe('true or false')),
);

export const text = z
  .string({
    error: (issue) => (issue.input === undefined ? 'is missing. Set it' : mustBe('a string').error(issue)),
  })
  .trim()
  .min(1, 'is empty. Set it, or leave it out');

/** Later errors quote a name, so a URL must get no further. */
export const name = text.refine((value) => !BROKER_URL.test(value), 'must be a name, not a URL');

export const destination = parsed(name, parseAddress);

/** It becomes part of a queue's name. */
export const namePart = parsed(name, (part) => checkName(part));

/** Its result is used at once, so a promise would pass for a key or for `true`. */
export function callback<Signature>(): z.ZodType<Signature> {
  return z
    .custom<Signature>((value) => typeof value === 'function', mustBe('a function'))
    .refine(
      (value) => Object.prototype.toString.call(value) !== '[object AsyncFunction]',
      "can't be async. Return the value itself",
    );
}

/** An object that names the key that was probably meant. */
export function options<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const unknown = (key: string): string => `has no option "${key}". ${suggestName(key, Object.keys(shape))}`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.map(unknown).join(' It ') : 'must be an object',
  });
}

/** Picks the schema by the value's type, so that an error speaks of the form that the user chose. */
export function either<Output>(pick: (value: unknown) => z.ZodType<Output>): z.ZodType<Output> {
  return z.unknown().transform((value, context) => {
    const result = pick(value).safeParse(value);
    for (const { message, path } of result.error?.issues ?? [])
      context.addIssue({ code: 'custom', message, path });
    return result.data as Output;
  });
}

export function parsed<Input, Output>(
  input: z.ZodType<Input>,
  parse: (value: Input) => Output,
): z.ZodType<Output> {
  return input.transform((value, context) => {
    try {
      return parse(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: `is not valid: ${errorMessage(error)}` });
      return z.NEVER;
    }
  });
}

function numberFromText(value: unknown): unknown {
  return typeof value === 'string' && NUMERIC.test(value) ? Number(value) : value;
}
