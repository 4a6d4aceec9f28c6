import type { Connection } from '../connection/connection.js';
import { ActiveMqDialect } from './activemq-dialect.js';
import { ArtemisDialect } from './artemis-dialect.js';
import type { Dialect } from './dialect.js';
import { PlainDialect } from './plain-dialect.js';
import { RabbitMqDialect } from './rabbitmq-dialect.js';

/** `previous` is kept, with what it has learnt, if the broker is of the same kind. */
export function chooseDialect({ greeting }: Connection, previous?: Dialect): Dialect {
  const Kind = kindOf(greeting['server'] ?? '');
  return previous?.constructor === Kind ? previous : new Kind();
}

function kindOf(server: string): new () => Dialect {
  if (/artemis/i.test(server)) return ArtemisDialect;
  if (/^activemq\//i.test(server)) return ActiveMqDialect;
  return /rabbitmq/i.test(server) ? RabbitMqDialect : PlainDialect;
}
