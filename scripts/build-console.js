// Bundles the console's page into a module, which the ESM build, the CommonJS build, Jest and a user's
// bundler all find in the same way. Git ignores it.
import { build } from 'esbuild';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const PAGE = 'lib/console/page';
const MODULE = 'lib/console/page.generated.ts';

const read = (path) => readFileSync(path, 'utf8');
const licenceOf = (name) => `/*! ${name}\n\n${read(`node_modules/${name}/LICENSE`)}*/\n`;

async function bundle(entry, libraries) {
  const { outputFiles } = await build({
    entryPoints: [`${PAGE}/${entry}`],
    bundle: true,
    minify: true,
    write: false,
    target: 'es2022',
  });
  return libraries.map(licenceOf).join('') + outputFiles[0].text;
}

const page = {
  html: read(`${PAGE}/index.html`),
  icon: read(`${PAGE}/icon.svg`),
  script: await bundle('main.tsx', ['preact', 'uplot']),
  style: await bundle('styles/index.css', ['uplot']),
};

const source = `// Made from ${PAGE} by scripts/build-console.js. Don't edit it.
export const PAGE: Record<'html' | 'icon' | 'script' | 'style', string> = ${JSON.stringify(page, null, 2)};
`;
if (!existsSync(MODULE) || read(MODULE) !== source) writeFileSync(MODULE, source);
