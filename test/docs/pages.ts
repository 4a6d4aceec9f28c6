import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../packaging/checkout.js';

export interface CodeBlock {
  /** The words after the opening fence. */
  readonly info: string[];
  /** The line of the opening fence, from 1. */
  readonly line: number;
  readonly code: string;
}

const FENCED = /^([ \t]*)(`{3,})([^\n]*)\n([\s\S]*?)^[ \t]*\2[ \t]*$/gm;

const docs = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) =>
  join('docs', name),
);

/** Relative to the root. */
export const PAGES = ['README.md', 'sample-app/README.md', ...docs.sort()].filter(
  (page) => page.endsWith('.md') && existsSync(join(ROOT, page)),
);

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8').replaceAll('\r\n', '\n');
const proseOf = (page: string) => read(page).replace(FENCED, '');

export function codeBlocksOf(page: string): CodeBlock[] {
  const text = read(page);
  return [...text.matchAll(FENCED)].map((match) => ({
    info: match[3].trim().split(/\s+/),
    line: text.slice(0, match.index).split('\n').length,
    code: match[4],
  }));
}

export function linksOf(page: string): string[] {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  const links = prose.matchAll(/\]\(\s*([^)\s]+)|^\[[^\]^]+\]:\s*(\S+)|\b(?:src|href)="([^"]+)"/gm);
  return [...links].map((match) => match[1] ?? match[2] ?? match[3]);
}

/** As GitHub makes them from the headings. */
export function anchorsOf(page: string): string[] {
  const slugs = [...proseOf(page).matchAll(/^#+ +(.*)/gm)].map(([, heading]) =>
    heading
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}
