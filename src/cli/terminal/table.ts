import { createRequire } from 'node:module';
import type Table from 'cli-table3';
import { paint } from './output.js';

const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((part) => [part, '']),
);

/** Aligned columns with no borders, so that a row stays one line for grep and awk. Empty if there is no row. */
export function table(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  if (rows.length === 0) return '';
  const Layout = createRequire(import.meta.url)('cli-table3') as typeof Table;
  const layout = new Layout({
    head: head.map((title) => paint('bold', title)),
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) layout.push([...row]);
  const lines = layout.toString().split('\n');
  return lines.map((line) => line.trimEnd()).join('\n');
}
