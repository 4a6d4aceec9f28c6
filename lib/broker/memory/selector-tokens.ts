export interface Token {
  readonly kind: 'text' | 'number' | 'word' | 'symbol';
  readonly value: string;
}

const TOKEN =
  /\s*(?:'(?<text>(?:[^']|'')*)'|(?<number>\d+\.?\d*(?:e[+-]?\d+)?)|(?<word>[\p{L}_$][\p{L}\d_$]*)|(?<symbol><>|<=|>=|[-+*/=<>(),]))/iuy;

/** A cursor over the tokens of a JMS selector. */
export class SelectorTokens {
  private readonly tokens: Token[] = [];
  private position = 0;

  constructor(selector: string) {
    const text = selector.trim();
    for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length;) {
      const rest = text.slice(TOKEN.lastIndex);
      const found = Object.entries(TOKEN.exec(text)?.groups ?? {}).find(([, value]) => value !== undefined);
      if (!found) throw new SyntaxError(`can't read "${rest.trim()}"`);
      this.tokens.push({ kind: found[0] as Token['kind'], value: found[1].replaceAll("''", "'") });
    }
  }

  /** Moves past the next token if it is one of these keywords or symbols, and returns which. */
  accept<T extends string>(...expected: T[]): T | undefined {
    const token = this.tokens[this.position];
    const found = expected.find((value) => token?.kind !== 'text' && token?.value.toUpperCase() === value);
    if (found) this.position++;
    return found;
  }

  expect(expected: string): void {
    if (!this.accept(expected)) throw new SyntaxError(`${expected} is missing`);
  }

  next(kind?: Token['kind']): Token {
    const token = this.tokens[this.position++];
    if (!token) throw new SyntaxError('it ends too early');
    if (kind && token.kind !== kind) throw new SyntaxError(`${kind} must stand where "${token.value}" is`);
    return token;
  }

  expectEnd(): void {
    const token = this.tokens[this.position];
    if (token) throw new SyntaxError(`"${token.value}" is out of place`);
  }
}
