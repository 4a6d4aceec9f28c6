import { formatAddress } from '../message/address.js';
import type { OutgoingMessage } from '../message/message.js';
import type { Runtime } from '../module/runtime.js';
import { compose } from '../producer/compose.js';
import type { SendOptions } from '../producer/send-options.js';
import { type Expectation, type Outcome, Outcomes } from './outcomes.js';
import { checkStarted, type Pacer } from './pacer.js';
import { receiversOf } from './receivers.js';
import type { TestBed } from './test-bed.js';

/** Sends a test's messages as another application would, and follows them to their end. */
export class Courier {
  private readonly outcomes: Outcomes;

  constructor(
    private readonly bed: TestBed,
    private readonly runtime: Runtime,
    private readonly pacer: Pacer,
  ) {
    this.outcomes = new Outcomes(runtime.events);
  }

  compose(destination: string, body: unknown, options: SendOptions): OutgoingMessage {
    checkStarted(this.runtime);
    const { partitions, brokers, clock } = this.runtime;
    const message = compose(destination, body, options, {
      clock,
      partitions,
      handling: undefined,
    });
    brokers.get(message.broker).check(message);
    this.bed.disown(message);
    return message;
  }

  async follow(message: OutgoingMessage, { single }: { single: boolean }): Promise<Outcome[]> {
    const destination = formatAddress(message.destination);
    const ids = receiversOf(message, this.runtime.endpoints);
    const count = message.destination.kind === 'topic' ? ids.size : 1;
    if (single && count > 1) {
      throw new Error(`${count} endpoints get each message of "${destination}". Call publish() instead.`);
    }

    const expectation: Expectation = { ids, count, outcomes: [] };
    const { expected } = this.outcomes;
    expected.add(expectation);
    try {
      await this.runtime.brokers.send(message);
      await this.pacer.run(Infinity, () => !expected.has(expectation));
      if (!expected.has(expectation)) return expectation.outcomes;
    } finally {
      expected.delete(expectation);
    }

    const states = [...ids.keys()].map(
      (name) => `"${name}" is ${this.runtime.container.endpoint(name).state}`,
    );
    throw new Error(
      `The message for "${destination}" has no outcome, and nothing is left to happen. Endpoint ${states.join(', ')}. ` +
        'Resume a paused endpoint, or use send() for a message that is to wait or to expire.',
    );
  }
}
