import { homedir } from 'node:os';
import { sep } from 'node:path';
import { PorchlightError } from '../errors/error.js';

/** Those without braces count only as the whole value or a whole part of a path, as passwords hold such signs. */
const PLACEHOLDER =
  /\$\{([^}]*)\}|\{\{([\w.: ]+)\}\}|(?<=^|[\\/])(?:\$([A-Z_][A-Z\d_]*|env:\w+|home)|%([A-Za-z_]\w*)%)(?=$|[\\/])/g;

/**
 * Fills in what an MCP client or a shell was meant to. Used as it stands, `${HOME}/data` would make a folder of that
 * name, and `${input:token}` would be a password that anyone can guess. `variables` has its names in capitals.
 */
export function expandPlaceholders(
  name: string,
  text: string,
  variables: ReadonlyMap<string, string | undefined>,
): string {
  const home = variables.get('HOME') || variables.get('USERPROFILE') || homedir();
  const builtIn = new Map([
    ['HOME', home],
    ['USERHOME', home],
    ['PATHSEPARATOR', sep],
    ['/', sep],
  ]);
  return text.replace(PLACEHOLDER, (placeholder, ...groups: (string | undefined)[]) => {
    const inside = groups.find((group) => group !== undefined) ?? '';
    const [variable = '', fallback] = inside
      .trim()
      .replace(/^env:/, '')
      .split(/:-(.*)/s);
    const value = variables.get(variable.toUpperCase()) || builtIn.get(variable.toUpperCase()) || fallback;
    if (value !== undefined && value.search(PLACEHOLDER) < 0) return value;
    const shown = JSON.stringify(placeholder.slice(0, 60));
    throw new PorchlightError('INVALID_SETTING', `${name} still holds the placeholder ${shown}.`, {
      nextStep: "Write the value itself in the client's settings, or leave the setting out.",
    });
  });
}
