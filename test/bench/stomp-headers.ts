// What a client without this library has to tell each broker.
import type { Job } from './job.js';

type Headers = Record<string, string | number>;

export function frame(command: string, headers: object, body = ''): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}:${value}\n`);
  return `${command}\n${lines.join('')}\n${body}\0`;
}

export function sendHeaders({ server }: Job, name: string, topic = false): Headers {
  const address =
    server.family === 'artemis'
      ? { destination: name, 'destination-type': topic ? 'MULTICAST' : 'ANYCAST' }
      : { destination: `/${topic ? 'topic' : 'queue'}/${name}` };
  return { ...(address as Headers), persistent: 'true', 'content-type': 'application/json' };
}

export function subscribeHeaders({ server, queue, prefetch = 1000, bodyBytes }: Job): Headers {
  const ack = 'client-individual';
  if (server.family === 'artemis') {
    const window = Math.min(prefetch * (bodyBytes + 300), 2 ** 26);
    return { destination: queue, ack, 'subscription-type': 'ANYCAST', 'consumer-window-size': window };
  }
  const window = server.family === 'rabbitmq' ? 'prefetch-count' : 'activemq.prefetchSize';
  return { destination: `/queue/${queue}`, ack, [window]: prefetch };
}
