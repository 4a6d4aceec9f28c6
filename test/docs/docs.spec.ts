import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../packaging/checkout.js';
import { compile, type Example } from './compile.js';
import { anchorsOf, codeBlocksOf, linksOf, PAGES } from './pages.js';

const examples: Example[] = PAGES.flatMap((page) =>
  codeBlocksOf(page)
    .filter(({ info: [language] }) => /^(ts|typescript)$/i.test(language))
    .map((block) => ({ page, ...block })),
);

const WRONG_NAME = {
  page: 'wrong',
  line: 1,
  info: ['ts'],
  code: "import { Nothing } from 'nestjs-message-driven';",
};
const WRONG_SYNTAX = { page: 'wrong', line: 2, info: ['ts', 'fragment'], code: 'send(1,;' };
const errorsOf = compile([...examples, WRONG_NAME, WRONG_SYNTAX]);

function leadsSomewhere(page: string, link: string): boolean {
  if (/^[a-z]+:/i.test(link)) return true;
  const [path, anchor] = decodeURI(link).split('#');
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return !anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor);
}

describe.each(PAGES)('%s', (page) => {
  it('has examples that compile', () => {
    expect(examples.filter((example) => example.page === page).flatMap(errorsOf)).toEqual([]);
  });

  it('has links that lead somewhere', () => {
    expect(linksOf(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
  });
});

it('notices a wrong example and a wrong link', () => {
  expect(examples).not.toEqual([]);
  expect(errorsOf(WRONG_NAME)).toEqual([expect.stringContaining("no exported member 'Nothing'")]);
  expect(errorsOf(WRONG_SYNTAX)).not.toEqual([]);
  expect(leadsSomewhere('docs/testing.md', 'nowhere.md')).toBe(false);
  expect(leadsSomewhere('docs/testing.md', '#nowhere')).toBe(false);
});
