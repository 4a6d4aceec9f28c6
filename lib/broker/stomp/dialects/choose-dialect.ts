import type { Connection } from '../connection/connection.js';
import { ActiveMqDialect } from './activemq-dialect.js';
import { ArtemisDialect } from './artemis-dialect.js';
import type { Dialect } from './dialect.js';
import { OLD_ACTIVEMQ, OldActiveMqDialect } from './old-activemq-dialect.js';
import { PlainDialect } from './plain-dialect.js';
import { RabbitMqDialect } from './rabbitmq-dialect.js';

/** `previous` is kept, with what it has learnt, if the broker is the same. */
export function chooseDialect({ greeting }: Connection, previous?: Dialect): Dialect {
  const server = greeting['server'] ?? '';
  return previous?.server === server ? previous : new (kindOf(server))(server);
}

function kindOf(server: string): new (server: string) => Dialect {
  if (/artemis/i.test(server)) return ArtemisDialect;
  if (OLD_ACTIVEMQ.test(server)) return OldActiveMqDialect;
  if (/^activemq\//i.test(server)) return ActiveMqDialect;
  return /rabbitmq/i.test(server) ? RabbitMqDialect : PlainDialect;
}
