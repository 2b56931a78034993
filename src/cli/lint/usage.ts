import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { schemeOf } from '../../formats/resolve-link.js';
import { tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { RULES } from '../../lint/rules/index.js';

/** A bare name is a folder, since a slip in a folder's name must not become a request to some host. */
export function isUrl(target: string): boolean {
  return !existsSync(target) && target.includes('://') && schemeOf(target.trim().replace(/^</, '')) !== null;
}

/** Settles the flags that stand for others, and ends the command if some do not go together. */
export function checkUsage(command: Command): void {
  const { ignore = [], format, json, base, ownServer } = command.opts();
  const ignored = (ignore as string[]).flatMap((list) => list.split(',')).map((name) => name.trim());
  const names = RULES.map(({ name }) => name);
  const unknown = ignored.find((name) => !names.includes(name));
  const isLive = isUrl(command.args[0] ?? '');
  if (unknown !== undefined) command.error(`error: there is no rule "${unknown}". The rules are: ${names.join(', ')}.`);
  if (json && format === 'gemtext') command.error('error: --json and --format gemtext do not go together.');
  if (base && isLive) command.error('error: --base is for a folder. A live site has its own URL.');
  if (base && !tryParseUrl(withDefaultScheme(base))) command.error('error: --base takes a gemini:// or gopher:// URL.');
  if (ownServer && !isLive) command.error('error: --own-server needs a live URL. A folder has no server.');
  command.setOptionValue('ignore', ignored).setOptionValue('json', json || format === 'json');
}
