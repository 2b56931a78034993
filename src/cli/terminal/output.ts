import { spawnSync } from 'node:child_process';
import { stripVTControlCharacters, styleText } from 'node:util';
import { cleanBody } from '../../formats/clean-text.js';

type Style = Parameters<typeof styleText>[0];

/** A shell's exit statuses for a command that is missing or cannot be run. */
const CANNOT_RUN: readonly number[] = [126, 127];

export function usesColour(stream: NodeJS.WriteStream = process.stdout): boolean {
  return stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

/** Colours text for a terminal and leaves it plain in a pipe. Clean remote text before it comes here. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  // Node would judge by stdout even for text bound for stderr.
  const unchecked = styleText as (style: Style, text: string, options: object) => string;
  return usesColour(stream) && text !== '' ? unchecked(style, text, { validateStream: false }) : text;
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** As `print`, but through $PAGER where the text is longer than the terminal. */
export function printPaged(text: string, usesPager = true): void {
  const { isTTY, rows, columns } = process.stdout;
  const { PAGER: pager = process.platform === 'win32' ? '' : 'less' } = process.env;
  if (usesPager && isTTY && pager.trim() !== '' && rowsTaken(text, columns || 80) >= (rows || 24)) {
    // As git has it: less keeps the colours, and leaves the page on the screen.
    const env = { LESS: 'FRX', ...process.env };
    const complaints = process.env.PAGER ? 'inherit' : 'ignore';
    const { status } = spawnSync(pager, {
      shell: true,
      env,
      input: `${text}\n`,
      stdio: ['pipe', 'inherit', complaints],
    });
    if (!CANNOT_RUN.includes(status ?? 0)) return;
  }
  print(text);
}

function rowsTaken(text: string, columns: number): number {
  const lines = text.split('\n', 1000);
  return lines.reduce((rows, line) => rows + (Math.ceil(stripVTControlCharacters(line).length / columns) || 1), 0);
}

/** A remark or progress, on stderr. */
export function remark(text: string): void {
  process.stderr.write(`${paint('dim', cleanBody(text), process.stderr)}\n`);
}

export function printJson(value: unknown): void {
  print(jsonOf(value));
}

/** JSON leaves C1 controls and direction marks as they are, and a terminal would act on them. */
export function jsonOf(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const json = JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined);
  return json.replace(/[\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069]/g, escaped);
}
