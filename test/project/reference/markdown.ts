export const GENERATED = '<!-- Generated from the code by `npm run docs`. Do not edit. -->';

export const code = (text: unknown) => `\`${text}\``;

export function table(head: string[], rows: unknown[][]): string {
  const line = (cells: unknown[]) =>
    `| ${cells.map((cell) => String(cell ?? '').replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

export function page(title: string, ...blocks: string[]): string {
  return `${[`# ${title}`, GENERATED, ...blocks].join('\n\n')}\n`;
}
