import type { DataSource } from 'typeorm';
import { ConfigurationError } from '../../common/errors.js';
import type { Dialect } from './dialect.js';
import { MysqlDialect } from './mysql.js';
import { PostgresDialect } from './postgres.js';
import { SqliteDialect } from './sqlite.js';

const DIALECTS = new Map<string, new (dataSource: DataSource) => Dialect>([
  ['postgres', PostgresDialect],
  ['mariadb', MysqlDialect],
  ['mysql', MysqlDialect],
  ['sqljs', SqliteDialect],
  ['better-sqlite3', SqliteDialect],
]);

export function dialectOf(dataSource: DataSource): Dialect {
  const { type } = dataSource.options;
  const Found = DIALECTS.get(type);
  if (Found) return new Found(dataSource);
  throw new ConfigurationError(
    `The dataSource has the type "${type}", which is not supported. ` +
      `Use one of ${[...DIALECTS.keys()].join(', ')}, or leave dataSource out for at-least-once delivery.`,
  );
}
