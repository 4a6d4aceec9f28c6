export { type DeliverOptions, MessageDrivenHarness } from './message-driven-harness.js';
export { MessageDrivenTestingModule } from './message-driven-testing.module.js';
export type { Outcome } from './outcomes.js';
export type { DeadMessageRecord, MessageRecord } from './records.js';
