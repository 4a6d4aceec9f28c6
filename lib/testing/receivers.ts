import { compileSelector } from '../broker/memory/selector.js';
import { suggestName } from '../common/suggest-name.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import type { Endpoints } from '../container/endpoints.js';
import { keyText } from '../container/key-text.js';
import { formatAddress } from '../message/address.js';
import { decodeBody } from '../message/decode-body.js';
import { HEADER } from '../message/header-names.js';
import type { OutgoingMessage } from '../message/message.js';

/** The endpoints that may get a message, each with the id that it has there. Throws if there is none. */
export function receiversOf(message: OutgoingMessage, endpoints: Endpoints): Map<string, string> {
  const destination = formatAddress(message.destination);
  const onBroker = endpoints.all
    .map(({ scope }) => scope.settings)
    .filter(({ broker, enabled }) => enabled && broker === message.broker);
  const consumers = onBroker.filter(({ address }) => formatAddress(address) === destination);
  if (consumers.length === 0) {
    const known = new Set(onBroker.map(({ address }) => formatAddress(address)));
    throw new Error(
      `No enabled endpoint consumes "${destination}" on broker "${message.broker}". ${suggestName(destination, [...known])}`,
    );
  }
  const selecting = consumers.filter(({ selector }) => compileSelector(selector)(message.headers));
  if (selecting.length === 0) {
    throw new Error(
      `No selector on "${destination}" matches the message. Give it the headers that one asks for.`,
    );
  }
  return new Map(selecting.map((settings) => [settings.name, idAt(settings, message)]));
}

function idAt({ messageId, body: format }: EndpointSettings, message: OutgoingMessage): string {
  const given = `${message.headers[HEADER.id]}`;
  try {
    return (
      (messageId && keyText('messageId', messageId(decodeBody(message, format), message.headers))) ?? given
    );
  } catch {
    // The endpoint fails in the same way, and dead-letters the message under the id that it came with.
    return given;
  }
}
