import { systemClock } from '../common/clock.js';
import { ConfigurationError } from '../common/errors.js';
import { suggestName } from '../common/suggest-name.js';
import type { Endpoint } from './endpoint.js';
import { conditionOf } from './endpoint-condition.js';

/** An application's endpoints, which start and stop together. */
export class Endpoints {
  private readonly byName = new Map<string, Endpoint>();

  get all(): Endpoint[] {
    return [...this.byName.values()];
  }

  add(endpoint: Endpoint): void {
    this.byName.set(endpoint.scope.settings.name, endpoint);
  }

  get(name: string): Endpoint {
    const endpoint = this.byName.get(name);
    if (endpoint) return endpoint;
    throw new RangeError(`There is no endpoint "${name}". ${suggestName(name, [...this.byName.keys()])}`);
  }

  /** Starts those that are new. One that was paused before the start stays paused. */
  async start(): Promise<void> {
    const fresh = this.all.filter(({ intent }) => intent === 'none');
    await Promise.all(fresh.map((endpoint) => endpoint.want('run')));
    for (const endpoint of fresh) {
      const { state, problem } = conditionOf(endpoint);
      if (state === 'failed')
        throw new ConfigurationError(`Endpoint "${endpoint.scope.settings.name}": ${problem}`);
    }
  }

  /** Lets running handlers finish, and rolls back those that take longer than `timeout`. */
  async stop(timeout: number): Promise<void> {
    await new Promise((resolve) => {
      const cancel = systemClock.after(timeout, () =>
        resolve(Promise.all(this.all.map((each) => each.abort()))),
      );
      void Promise.all(this.all.map((endpoint) => endpoint.want('stop'))).then(() => resolve(cancel()));
    });
  }
}
