export { MessageDrivenClient, type MessageDrivenClientOptions } from './message-driven.client.js';
export { MessageDrivenRecord } from './message-driven-record.js';
export {
  MESSAGE_DRIVEN_TRANSPORT,
  MessageDrivenServer,
  type MessageDrivenServerOptions,
} from './message-driven.server.js';
export type { TransportEvents, TransportStatus } from './status.js';
