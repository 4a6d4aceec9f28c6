import { hasJavaPeers, JMS_BROKERS, startJava } from '../java/java-peers.js';
import type { JsonProcess } from '../java/json-process.js';
import { closeApplications } from '../support/application.js';
import { type BrokerServer, describeBrokers } from '../support/servers/index.js';

/** One of `text`, `bytes` (in Base64), `map` and `object` is the body, and picks the kind of message. */
export interface JmsMessage {
  text?: string;
  bytes?: string;
  map?: Record<string, unknown>;
  object?: string;
  properties?: Record<string, unknown>;
  correlationId?: string;
  type?: string;
  priority?: number;
  persistent?: boolean;
  timeToLive?: number;
}

export interface Stamp {
  messageId: string;
  expiration: number;
}

export interface JmsPeer {
  send(destination: string, message: JmsMessage): Promise<Stamp>;
  receive(destination: string, selector?: string): Promise<JmsMessage & Stamp>;
  receiveDurable(topic: string, clientId: string, subscription: string): Promise<JmsMessage>;
  /** Waits for the reply on a temporary queue. */
  request(destination: string, message: JmsMessage): Promise<{ sent: Stamp; reply: JmsMessage }>;
  /** From now on, answers each text with the same in capitals. */
  reply(destination: string): Promise<void>;
}

/** A suite for each JMS broker, with one JVM for all its tests. */
export function describeWithJava(title: string, define: (java: JmsPeer, server: BrokerServer) => void): void {
  describeBrokers(
    title,
    (server) => {
      if (!hasJavaPeers()) return it.skip('needs the Java peers', () => {});
      let jvm: JsonProcess;
      beforeAll(() => void (jvm = startJava('JmsPeer', server)));
      afterEach(closeApplications);
      afterAll(() => jvm.close());
      const java: JmsPeer = {
        send: (destination, message) => jvm.call('send', { destination, ...message }),
        receive: (destination, selector) => jvm.call('receive', { destination, selector }),
        receiveDurable: (destination, clientId, subscription) =>
          jvm.call('receiveDurable', { destination, clientId, subscription }),
        request: (destination, message) => jvm.call('request', { destination, ...message }),
        reply: (destination) => jvm.call('reply', { destination }),
      };
      define(java, server);
    },
    JMS_BROKERS,
  );
}
