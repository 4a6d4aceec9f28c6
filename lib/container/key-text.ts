/** What a user's `messageId`, `orderKey` or `groupBy` returned, as text. Undefined means no key. */
export function keyText(option: string, key: unknown): string | undefined {
  if (key === undefined || key === null) return undefined;
  if (typeof key === 'string') return key.trim() === '' ? undefined : key;
  if (typeof key === 'bigint' || typeof key === 'boolean') return String(key);
  if (typeof key === 'number' && Number.isFinite(key)) return String(key);
  // As text, all objects are alike, and distinct messages would pass for one.
  const kind =
    key instanceof Promise ? 'a promise' : typeof key === 'number' ? key : `a value of type ${typeof key}`;
  throw new TypeError(`${option} returned ${kind}. Return a string or a number`);
}
