import type { DataSource } from 'typeorm';
import { ConfigurationError } from '../common/errors.js';
import type { FindProvider } from './find-provider.js';

/** The `dataSource` option is the data source itself, or its injection token. */
export function resolveDataSource(option: unknown, findProvider: FindProvider): DataSource {
  const found = typeof option === 'object' ? option : findProvider(option);
  if (typeof found !== 'object' || found === null || !('createQueryRunner' in found)) {
    throw new ConfigurationError(
      'MessageDrivenModule: "dataSource" is neither a TypeORM DataSource nor the token of one. ' +
        'Import TypeOrmModule.forRoot(), and pass DataSource or getDataSourceToken(name).',
    );
  }
  const dataSource = found as DataSource;
  if (dataSource.isInitialized) return dataSource;
  throw new ConfigurationError(
    'MessageDrivenModule: "dataSource" is not initialized. Await its initialize() before the application starts.',
  );
}
