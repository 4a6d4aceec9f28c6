import type { TypeOrmModuleOptions } from '@nestjs/typeorm';

/** SQLite in memory, unless DATABASE_URL names a server. */
export function databaseOptions(): TypeOrmModuleOptions {
  // A real service would run migrations in place of `synchronize`.
  const tables = { autoLoadEntities: true, synchronize: true };
  const url = process.env.DATABASE_URL?.trim();

  if (!url) return { ...tables, type: 'sqljs' };
  if (/^postgres(ql)?:/i.test(url)) return { ...tables, type: 'postgres', url };
  if (/^mariadb:/i.test(url)) return { ...tables, type: 'mariadb', url };
  if (/^mysql:/i.test(url)) return { ...tables, type: 'mysql', url };
  throw new Error('DATABASE_URL must start with postgres://, mariadb:// or mysql://. Unset it for SQLite.');
}
