import { ConfigurationError } from '../common/errors.js';
import { suggestName } from '../common/suggest-name.js';

/** Keeps the names of an application's endpoints apart, and finds a misspelt one in its options. */
export class EndpointNames {
  private readonly origins = new Map<string, string>();
  private readonly expected = new Set<string>();

  claim(name: string, origin: string): void {
    const other = this.origins.get(name);
    if (other !== undefined) {
      throw new ConfigurationError(
        `Two endpoints are named "${name}": ${other} and ${origin}. Give one of them another ` +
          '"name" or, if they are one class, list it in one module only.',
      );
    }
    this.origins.set(name, origin);
  }

  /** A transport's endpoints are known before they are registered, which is when it starts to listen. */
  expect(name: string): void {
    this.expected.add(name);
  }

  /** Throws if the `endpoints` option has a key that is no endpoint's name. */
  check(configured: readonly string[]): void {
    const known = [...new Set([...this.origins.keys(), ...this.expected])];
    const unknown = configured.find((name) => !known.includes(name));
    if (unknown === undefined) return;
    throw new ConfigurationError(
      `MessageDrivenModule: "endpoints" names "${unknown}", which is no endpoint. ${suggestName(unknown, known)}`,
    );
  }
}
