import { FEATURES } from './features.js';
import { HEADLINE } from './headline.js';
import type { Row } from './row.js';
import { WIDE } from './wide.js';

const GROUPS = new Map([
  ['headline', HEADLINE],
  ['features', FEATURES],
  ['wide', WIDE],
]);

/** Each name is a row's or a group's. With none, all but the wide rows. */
export function chooseRows(names: string[]): Row[] {
  const all = [...GROUPS.values()].flat();
  const chosen = (names.length > 0 ? names : ['headline', 'features']).flatMap((name) => {
    const found = GROUPS.get(name) ?? all.find((row) => row.name === name);
    if (!found) throw new Error(`There is no row or group named "${name}". Choose from:\n${listRows()}`);
    return found;
  });
  return [...new Set(chosen)];
}

export function listRows(): string {
  return [...GROUPS]
    .flatMap(([group, rows]) => [group, ...rows.map(({ name, title }) => `  ${name.padEnd(30)}${title}`)])
    .join('\n');
}
