import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isInstalled } from '../support/servers/catalog.js';
import { Scratch } from '../support/servers/scratch.js';
import { createApplication, install, NEST_11, NEST_12, WITHOUT_OPTIONAL_PEERS } from './applications.js';
import { copyCheckout, copySources, MANIFEST, ROOT, run } from './checkout.js';

const SLOW = 300_000;
const installing = process.env.CI === 'true' || process.env.MDB_PACKAGING === '1';
if (!installing) {
  process.stderr.write(
    'Skipped installing the package, which needs the npm registry. Set MDB_PACKAGING=1 to run it.\n',
  );
}

const scratch = new Scratch('packaging');
const at = (...path: string[]) => join(scratch.folder, ...path);
const tarball = at(`${MANIFEST.name}-${MANIFEST.version}.tgz`);

beforeAll(() => run(copyCheckout(at('checkout')), 'npm', 'pack', '--pack-destination', scratch.folder), SLOW);
afterAll(() => scratch.dispose());

describe('the packed package', () => {
  it('has nothing that publint objects to', async () => {
    expect(await run(ROOT, join(ROOT, 'node_modules/.bin/publint'), 'run', tarball, '--strict')).toContain(
      'All good',
    );
  });

  it('holds only the build and its papers', async () => {
    const files = (await run(ROOT, 'tar', '-tzf', tarball)).trim().split('\n');
    const others = files.filter(
      (file) => !/^package\/(dist\/.*|LICENSE|README\.md|package\.json)$/.test(file),
    );
    expect(files).toContain('package/LICENSE');
    expect(others).toEqual([]);
  });

  it('has no script that npm would ask its users to approve', async () => {
    const { scripts } = JSON.parse(await run(ROOT, 'tar', '-xzOf', tarball, 'package/package.json'));
    expect(Object.keys(scripts).filter((name) => /^((pre|post)?install|prepare)$/.test(name))).toEqual([]);
  });

  it('has a lockfile that names no registry', () => {
    expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved":/);
  });
});

(installing ? describe : describe.skip)('the installed package', () => {
  const sources = { 'the tarball': tarball, 'a git URL': `git+${pathToFileURL(at('repository'))}` };

  beforeAll(async () => {
    const git = (...args: string[]) => run(at('repository'), 'git', ...args);
    copySources(at('repository'));
    await git('init');
    await git('add', '.');
    await git(
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@localhost',
      'commit',
      '--no-gpg-sign',
      '-m',
      'Test',
    );
  });

  for (const [title, kind] of [
    ['Nest 12 as ESM, with TypeORM 1', NEST_12],
    ['Nest 11 as CommonJS, with TypeORM 0.3 and stock Jest', NEST_11],
  ] as const) {
    (isInstalled(kind.database!) ? describe : describe.skip)(`in ${title}`, () => {
      const folder = at(kind.type);
      const node = (...args: string[]) => run(folder, process.execPath, ...args);
      beforeAll(() => createApplication(folder, kind));

      it.each(Object.keys(sources))(
        'compiles, handles a message and answers its health check, from %s',
        async (source) => {
          await install(folder, kind, sources[source]);
          await node('node_modules/typescript/bin/tsc');
          await node('dist/entries.js');

          expect(JSON.parse(await node('dist/main.js', kind.database!))).toMatchObject({
            notes: [{ text: 'hello' }],
            status: 200,
            health: { info: { messaging: { status: 'up' }, pools: { pools: { NoteBean: { maxSize: 8 } } } } },
          });
          if (!('jest' in kind.dependencies)) return;
          const results = JSON.parse(await node('node_modules/jest/bin/jest.js', '--json'));
          expect(results).toMatchObject({ numPassedTests: 1, success: true });
        },
        SLOW,
      );
    });
  }

  describe('with no optional peer', () => {
    const folder = at('bare');
    beforeAll(async () => {
      createApplication(folder, WITHOUT_OPTIONAL_PEERS);
      await install(folder, WITHOUT_OPTIONAL_PEERS, tarball);
    }, SLOW);

    it.each(['import', 'require'])('works by %s, and names the peer that a subpath lacks', async (loader) => {
      const optional = Object.keys(MANIFEST.peerDependenciesMeta);
      expect(optional.filter((name) => existsSync(join(folder, 'node_modules', name)))).toEqual([]);

      expect(JSON.parse(await run(folder, process.execPath, 'src/bare.cjs', loader))).toEqual({
        reply: 'hello',
        health: 'up',
        transport: expect.stringContaining('@nestjs/microservices'),
      });
    });
  });
});
