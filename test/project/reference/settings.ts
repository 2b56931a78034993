import { DENIED_PORTS } from '../../../src/gate/address-guard.js';
import { LIBRARY_SETTINGS } from '../../../src/settings/library.js';
import {
  GEMINI_SETTINGS,
  GENERAL_SETTINGS,
  GOPHER_SETTINGS,
  PROTOCOL_SETTINGS,
  snakeCase,
} from '../../../src/settings/table.js';
import { code, page, table } from './markdown.js';

/** A flag's default already shows what it takes. */
function defaultOf({ default: value, expects }): string {
  const takes = expects
    .replace(/, with commas.*/, ', as a list')
    .replace(/^a (?:whole )?number from (\S+) to /, '$1–')
    .replace(/^one of /, '');
  return `${value === null ? 'unset' : code(value)}${typeof value === 'boolean' ? '' : ` (${takes})`}`;
}

const rowsOf = (prefix: string, settings) =>
  table(
    ['Variable', 'Default (range)', 'Meaning'],
    Object.entries(settings).map(([key, setting]) => [
      code(prefix + snakeCase(key).toUpperCase()),
      defaultOf(setting),
      setting.about,
    ]),
  );

export const settingsPage = () =>
  page(
    'Settings',
    'To change a setting, set its environment variable. Names may be in any case. A flag takes true/false, 1/0, yes/no or on/off. ' +
      'A list has commas between its items, or is a JSON array. An empty value is the same as none. A bad value stops start-up with one line that names it.',
    `A placeholder such as \`\${HOME}\` is filled in from the environment. One that names no variable is refused.`,
    'A `.env` file is read only when `--env-from FILE` names it, because an assistant starts the server in folders that others wrote. The environment wins over the file. A line that names a setting but is not `NAME=VALUE` stops start-up. Put a value that holds `#` in quotes.',
    '`ALL_PROXY` stops every request to a host that `NO_PROXY` does not name. See [If you use a proxy](install.md#if-you-use-a-proxy).',
    '## General',
    'Each of these can also start with `GOPHER_MCP_`.',
    rowsOf('PORCHLIGHT_', GENERAL_SETTINGS),
    'Without `PORCHLIGHT_DATA_DIR`, the data folder is `porchlight` in `XDG_DATA_HOME`, or else in `~/.local/share` on Linux, ' +
      '`~/Library/Application Support` on macOS and `%LOCALAPPDATA%` on Windows.',
    '## For each protocol',
    'Each of these exists twice: put `GEMINI` or `GOPHER` in place of the star.',
    rowsOf('*_', PROTOCOL_SETTINGS),
    `No setting opens link-local or multicast addresses, or these ports: ${DENIED_PORTS.join(', ')}.`,
    '## Gemini',
    rowsOf('GEMINI_', GEMINI_SETTINGS),
    '## Gopher',
    rowsOf('GOPHER_', GOPHER_SETTINGS),
    '## Library',
    rowsOf('PORCHLIGHT_', LIBRARY_SETTINGS),
  );
