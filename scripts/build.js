// Builds the package twice: Nest 12 is ESM only, and Nest 11 under stock Jest can only load CommonJS.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const compile = (...args) => execFileSync(process.execPath, [tsc, ...args], { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
compile('--project', 'tsconfig.json');
compile('--project', 'tsconfig.cjs.json', '--noCheck');
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
