export { uniqueName } from '../unique-name.js';
export * from './brokers.js';
export {
  type BrokerName,
  BROKERS,
  type DatabaseName,
  DATABASES,
  isAvailable,
  REAL_BROKERS,
} from './catalog.js';
export * from './databases.js';
export * from './describe.js';
