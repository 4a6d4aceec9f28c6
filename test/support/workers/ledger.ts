import { DataSource, type DataSourceOptions } from 'typeorm';
import type { DatabaseServer } from '../servers/index.js';

export interface Effect {
  stage: string;
  n: number;
  token: string;
  worker: string;
  attempt: number;
}

/** A fresh database, seen from outside. No key guards the table, so work that is applied twice shows. */
export class Ledger {
  private constructor(
    readonly options: DataSourceOptions,
    private readonly dataSource: DataSource,
  ) {}

  static async create(server: DatabaseServer): Promise<Ledger> {
    const options = await server.createDatabase();
    const dataSource = await new DataSource(options).initialize();
    await dataSource.query(
      'CREATE TABLE effects (stage varchar(20), n integer, token varchar(36), worker varchar(30), attempt integer)',
    );
    await dataSource.query('CREATE INDEX effects_by_stage ON effects (stage, n)');
    return new Ledger(options, dataSource);
  }

  effects(): Promise<Effect[]> {
    return this.dataSource.query('SELECT * FROM effects ORDER BY n, stage');
  }

  async numbers(): Promise<number[]> {
    return (await this.effects()).map(({ n }) => n);
  }

  count(condition = 'true'): Promise<number> {
    return this.value(`SELECT count(*) AS value FROM effects WHERE ${condition}`);
  }

  highest(stage: string): Promise<number> {
    return this.value(`SELECT max(n) AS value FROM effects WHERE stage = '${stage}'`);
  }

  /** Messages that are committed and not known to be on the broker. */
  unsent(): Promise<number> {
    return this.value('SELECT count(*) AS value FROM mdb_outbox');
  }

  close(): Promise<void> {
    return this.dataSource.destroy();
  }

  private async value(sql: string): Promise<number> {
    return Number((await this.dataSource.query(sql))[0].value);
  }
}
