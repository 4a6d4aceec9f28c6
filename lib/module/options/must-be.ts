/** What a URL, a login or a connection string has, and a mistyped number or word has not. */
const MAY_BE_SECRET = /:\/\/|[@=]/;
const LONGEST_SHOWN = 40;

/** An error that shows the rejected value. It is not for an option that may hold a password. */
export function mustBe(expected: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => `must be ${expected}, not ${show(input)}` };
}

function show(value: unknown): string {
  if (typeof value === 'string')
    return value.length > LONGEST_SHOWN || MAY_BE_SECRET.test(value) ? 'this text' : JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return typeof value === 'bigint' ? `${value}n` : String(value);
}
