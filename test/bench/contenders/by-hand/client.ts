import { connect } from 'node:net';
import stompit from 'stompit';
import type { Job } from '../../job.js';
import type { Order } from '../../order.js';
import { sendHeaders, subscribeHeaders } from '../../stomp-headers.js';

/** One stompit connection, with Nagle's algorithm off. */
export class Client {
  private readonly unacknowledged = new Set<Promise<void>>();

  private constructor(
    private readonly job: Job,
    private readonly stomp: stompit.Client,
  ) {}

  static async connect(job: Job): Promise<Client> {
    const { host, port, login, passcode } = job.server;
    const stomp = new stompit.Client(connect({ host, port, noDelay: true }));
    await new Promise((resolve, reject) =>
      stomp.connect({ host: '/', login, passcode }, (error) => (error ? reject(error) : resolve(stomp))),
    );
    return new Client(job, stomp);
  }

  /** Resolves with the broker's receipt. */
  send(queue: string, order: Order): Promise<void> {
    return new Promise((onReceipt, onError) =>
      this.stomp.send(sendHeaders(this.job, queue), { onReceipt, onError }).end(JSON.stringify(order)),
    );
  }

  subscribe(handle: (order: Order, id: string) => Promise<void> | void): void {
    this.stomp.subscribe(subscribeHeaders(this.job), (error, message) => {
      if (error) throw error;
      message.readString('utf-8', (error, body) => {
        if (error) throw error;
        const { headers } = message as unknown as { headers: Record<string, string> };
        const handling = handle(JSON.parse(body!), headers['amqp-message-id'] ?? headers['message-id']);
        if (!handling) return this.stomp.ack(message);
        this.unacknowledged.add(handling);
        void handling.then(() => {
          this.stomp.ack(message);
          this.unacknowledged.delete(handling);
        });
      });
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.unacknowledged);
    await new Promise((resolve) => this.stomp.disconnect(resolve));
  }
}
