import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Scratch } from '../servers/scratch.js';

/** What Nest, TypeORM and the drivers load only on demand. */
const NOT_BUNDLED = [
  ...['@nestjs/microservices', '@nestjs/platform-express', '@nestjs/websockets', '@nestjs/terminus'],
  ...['class-transformer', 'class-validator', 'expo-sqlite', 'pg-native'],
];
const REQUIRE = `import { createRequire as requireFrom } from 'node:module';
const require = requireFrom(${JSON.stringify(import.meta.url)});`;

const bundles = new Map<string, Promise<string>>();

/** One file starts several times faster than its thousand modules, and workers are started by the hundred. */
export function bundle(entry: URL): Promise<string> {
  if (!bundles.has(entry.href)) bundles.set(entry.href, compile(fileURLToPath(entry)));
  return bundles.get(entry.href)!;
}

async function compile(entry: string): Promise<string> {
  const outfile = join(new Scratch('worker').folder, 'worker.mjs');
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    external: NOT_BUNDLED,
    banner: { js: REQUIRE },
    logLevel: 'error',
  });
  return outfile;
}
