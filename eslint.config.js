import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import typescript from 'typescript-eslint';

/** The folders of lib/, lowest first. Each imports only from the layers before its own. */
const LAYERS = [
  ['common'],
  ['message'],
  ['broker', 'transaction'],
  ['container'],
  ['producer'],
  ['monitoring', 'dead-messages'],
  ['module'],
  ['console', 'microservices', 'testing'],
];

const zones = LAYERS.flatMap((layer, level) =>
  layer.map((folder) => ({
    target: `lib/${folder}`,
    from: LAYERS.slice(level)
      .flat()
      .filter((other) => other !== folder)
      .map((other) => `lib/${other}`),
  })),
);

const TYPEORM = { name: 'typeorm', allowTypeImports: true, message: 'It is an optional peer.' };
const STOMPIT = { name: 'stompit', message: 'Only lib/broker/stomp knows it.' };
const NEST = { group: ['@nestjs/*'], message: 'The core is plain TypeScript.' };

function restrict(files, paths, patterns) {
  return { files, rules: { '@typescript-eslint/no-restricted-imports': ['error', { paths, patterns }] } };
}

export default defineConfig(
  { ignores: ['**/dist', '**/target', 'coverage'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      'no-undef': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['lib/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
    },
  },
  {
    files: ['lib/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones }],
    },
  },
  restrict(['lib/**/*.ts'], [TYPEORM, STOMPIT], []),
  restrict(['lib/{common,message,broker,transaction,container,producer}/**'], [TYPEORM, STOMPIT], [NEST]),
  restrict(['lib/broker/stomp/**'], [TYPEORM], [NEST]),
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
