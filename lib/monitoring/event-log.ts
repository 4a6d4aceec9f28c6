import type { LoggerService } from '@nestjs/common';
import { describeError } from '../common/describe-error.js';
import type { EndpointScope } from '../container/endpoint-scope.js';
import type { Endpoints } from '../container/endpoints.js';
import type { ContainerEvents, EndpointState } from '../container/events.js';
import { headerText } from '../message/copies.js';

const BURST_LINES = 10;
const BURST_PERIOD = 10_000;

/** Writes one line for each change of state and each dead message. It never writes a body. */
export function logEvents(events: ContainerEvents, endpoints: Endpoints, logger: LoggerService): void {
  const connectionStates = new Map<string, string>();
  const endpointStates = new Map<string, EndpointState>();
  const warnSparingly = sparing((line) => void logger.warn(line));

  events.on('connection', ({ name, state, url, server, error }) => {
    if (state === 'connecting' || connectionStates.get(name) === state) return;
    connectionStates.set(name, state);
    if (state === 'down')
      logger.error(`Broker "${name}" at ${url} is down, and is tried again until it answers: ${error}`);
    else if (state === 'connected') logger.log(`Broker "${name}" at ${url} is connected (${server})`);
  });

  events.on('state', ({ endpoint, destination, state, problem }) => {
    const line = `Endpoint "${endpoint}" on "${destination}" is ${state}`;
    const wasRunning = endpointStates.get(endpoint) === 'running';
    endpointStates.set(endpoint, state);
    if (problem) logger.error(`${line}: ${problem}`);
    else if (state === 'circuit-open' && wasRunning)
      logger.warn(`${line}: ${whyOpen(endpoints.get(endpoint).scope)}`);
    else if (state !== 'starting') logger.log(line);
  });

  events.on('redelivery', ({ endpoint, ids, attempt, wait, error }) => {
    warnSparingly(endpoint, () => {
      const what = ids.length === 1 ? `message ${headerText(`${ids[0]}`)}` : `a batch of ${ids.length}`;
      return `Endpoint "${endpoint}" failed attempt ${attempt} of ${what}, to be redelivered in ${wait} ms: ${oneLine(error)}`;
    });
  });

  events.on('dead', ({ endpoint, id, destination, reason, attempts, error }) => {
    // A parser's error quotes the body.
    const cause =
      reason === 'undecodable' ? `${describeError(error).type}, see its mdb_error header` : oneLine(error);
    logger.error(
      `Endpoint "${endpoint}" sent dead message ${headerText(id)} to "${destination}" (${reason}, attempts: ${attempts}): ${cause}`,
    );
  });

  events.on('warning', ({ endpoint, message }) => {
    warnSparingly(
      `warning ${endpoint}`,
      () => `${endpoint ? `Endpoint "${endpoint}"` : 'Sending'}: ${headerText(message)}`,
    );
  });
}

/** Only as the circuit opens is the last error sure to be a handler's, and not a parser's. */
function whyOpen({ settings: { circuitBreaker }, statistics: { lastError } }: EndpointScope): string {
  return (
    `${circuitBreaker?.failures} messages failed with no success since, so it waits ${circuitBreaker?.wait} ms ` +
    `before it tries one. The last error was ${lastError?.type}: ${lastError?.message}`
  );
}

function oneLine(error: unknown): string {
  const { type, message } = describeError(error);
  return headerText(`${type}: ${message}`);
}

/** A thousand messages that fail alike need no thousand lines. */
function sparing(write: (line: string) => void): (key: string, line: () => string) => void {
  const bursts = new Map<string, { start: number; lines: number }>();
  return (key, line) => {
    const last = bursts.get(key);
    const burst = last && Date.now() - last.start < BURST_PERIOD ? last : { start: Date.now(), lines: 0 };
    bursts.set(key, burst);
    const skipped = burst === last ? 0 : (last?.lines ?? 0) - BURST_LINES;
    if (++burst.lines <= BURST_LINES)
      write(skipped > 0 ? `${line()} (${skipped} such lines were left out)` : line());
  };
}
