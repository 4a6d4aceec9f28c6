import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MANIFEST = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** `''` for the root, and `/testing` and the like. */
export const SUBPATHS = Object.keys(MANIFEST.exports)
  .filter((key) => key !== './package.json')
  .map((key) => key.slice(1));

const NOT_SOURCE = /^(\.git|\.build-.*|node_modules|dist|test|coverage)$/;

/** Copies the sources, so that a test's build disturbs neither the checkout nor another test. */
export function copySources(folder: string): string {
  const filter = (path: string) => !NOT_SOURCE.test(basename(path));
  for (const name of readdirSync(ROOT))
    cpSync(join(ROOT, name), join(folder, name), { recursive: true, filter });
  return folder;
}

/** The sources, as after `npm ci` but with nothing built. */
export function copyCheckout(folder: string): string {
  symlinkSync(join(ROOT, 'node_modules'), join(copySources(folder), 'node_modules'), 'junction');
  return folder;
}

/** Resolves to the standard output, and rejects with all that was printed. */
export function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) =>
    execFile(program, args, { cwd, timeout: 280_000 }, (error, output) =>
      error ? reject(new Error(`${error.message}\n${output}`)) : resolve(output),
    ),
  );
}
