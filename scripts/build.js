// Builds the package twice: Nest 12 is ESM only, and Nest 11 under stock Jest can only load CommonJS.
// It checks no types, so that an install from git is quick. `npm run typecheck` does.
// That install runs it as `preprepare`: a `prepare` script would make npm warn everyone who installs the tarball.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import './build-console.js';

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');

function compile(project, outDir) {
  const options = ['--project', project, '--outDir', outDir, '--noCheck'];
  execFileSync(process.execPath, [tsc, ...options], { stdio: 'inherit' });
}

function build(dist) {
  compile('tsconfig.json', join(dist, 'esm'));
  compile('tsconfig.cjs.json', join(dist, 'cjs'));
  writeFileSync(join(dist, 'cjs', 'package.json'), '{ "type": "commonjs" }\n');
}

// Built aside and moved into place, so that a failed build leaves the last one usable.
const staging = mkdtempSync('.build-');
try {
  build(join(staging, 'new'));
  if (existsSync('dist')) renameSync('dist', join(staging, 'old'));
  renameSync(join(staging, 'new'), 'dist');
} finally {
  rmSync(staging, { recursive: true });
}
