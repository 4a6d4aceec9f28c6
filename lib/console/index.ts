export type { MessageDrivenConsoleOptions } from './console-options.js';
export { MessageDrivenConsoleModule } from './message-driven-console.module.js';
