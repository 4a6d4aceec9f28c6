import type { MigrationInterface } from 'typeorm';
import { MessageDrivenTables1700000000001 } from './create-tables.js';

/** It records its `version` in `mdb_migrations` itself, whoever runs it. */
export interface VersionedMigration extends MigrationInterface {
  readonly version: number;
}

/** For a data source's `migrations`, where a team runs its own and sets `transactions: { migrate: false }`. */
export const messageDrivenMigrations: (new () => VersionedMigration)[] = [MessageDrivenTables1700000000001];
