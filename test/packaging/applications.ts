import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BETTER_SQLITE3 } from '../support/servers/catalog.js';
import { MANIFEST, ROOT, run, SUBPATHS } from './checkout.js';

export interface ApplicationKind {
  readonly type: 'module' | 'commonjs';
  readonly database?: 'sqljs' | 'better-sqlite3';
  readonly dependencies: Record<string, string>;
  readonly compilerOptions?: object;
}

const NEST = ['common', 'core', 'microservices', 'platform-express', 'terminus', 'testing', 'typeorm'].map(
  (name) => `@nestjs/${name}`,
);
const REQUIRED = ['reflect-metadata', 'rxjs'];

const asInCheckout = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, MANIFEST.devDependencies[name]]));

export const NEST_12: ApplicationKind = {
  type: 'module',
  database: 'sqljs',
  dependencies: asInCheckout(...NEST, ...REQUIRED, '@types/node', 'sql.js', 'typeorm', 'typescript'),
  compilerOptions: { module: 'NodeNext' },
};

export const NEST_11: ApplicationKind = {
  type: 'commonjs',
  database: 'better-sqlite3',
  dependencies: {
    ...asInCheckout(...REQUIRED, '@types/jest', '@types/node', 'jest', 'ts-jest'),
    ...Object.fromEntries(NEST.map((name) => [name, '^11'])),
    typeorm: '^0.3',
    typescript: '^5',
  },
  // The oldest resolution, which knows nothing of `exports`.
  compilerOptions: { module: 'CommonJS', moduleResolution: 'Node10' },
};

export const WITHOUT_OPTIONAL_PEERS: ApplicationKind = {
  type: 'commonjs',
  dependencies: asInCheckout('@nestjs/common', '@nestjs/core', ...REQUIRED),
};

export function createApplication(folder: string, kind: ApplicationKind): void {
  const { type, dependencies } = kind;
  const write = (name: string, json: object) => writeFileSync(join(folder, name), JSON.stringify(json));
  mkdirSync(folder);
  cpSync(join(ROOT, 'test/packaging/application'), join(folder, 'src'), { recursive: true });

  const entries = SUBPATHS.map(
    (path, index) => `export * as entry${index} from '${MANIFEST.name}${path}';\n`,
  );
  writeFileSync(join(folder, 'src/entries.ts'), entries.join(''));

  const jest = { rootDir: 'src', transform: { '^.+\\.ts$': 'ts-jest' } };
  write('package.json', { name: 'application', private: true, type, dependencies, jest });
  write('tsconfig.json', {
    compilerOptions: {
      ...kind.compilerOptions,
      target: 'ES2022',
      rootDir: 'src',
      outDir: 'dist',
      strict: true,
      skipLibCheck: true,
      esModuleInterop: true,
      experimentalDecorators: true,
      emitDecoratorMetadata: true,
      types: 'jest' in dependencies ? ['node', 'jest'] : ['node'],
    },
    exclude: ['src/*.test.ts', 'dist', 'node_modules'],
  });
}

/** `source` is a tarball or a git URL. It replaces whatever copy of the package the application has. */
export async function install(folder: string, kind: ApplicationKind, source: string): Promise<void> {
  const sqlite = join(folder, 'node_modules/better-sqlite3');
  for (const path of [sqlite, join(folder, 'node_modules', MANIFEST.name)])
    rmSync(path, { recursive: true, force: true });
  await run(
    folder,
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    `${MANIFEST.name}@${source}`,
  );
  // Linked, since installing it may take a compiler and minutes.
  if (kind.database === 'better-sqlite3') symlinkSync(BETTER_SQLITE3, sqlite, 'junction');
}
