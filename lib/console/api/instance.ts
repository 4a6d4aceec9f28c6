import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Instance } from './views.js';

export const INSTANCE: Instance = {
  id: randomUUID(),
  host: hostname(),
  pid: process.pid,
  startedAt: new Date(performance.timeOrigin),
};
