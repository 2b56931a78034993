import { PorchlightError } from '../errors/error.js';
import type { Setting, SettingTable } from './kinds.js';
import { expandPlaceholders } from './placeholders.js';
import { type Environment, type Places, placesFor } from './places.js';
import { type ProxySetting, proxyIn } from './proxy.js';
import { SECTIONS, type SettingValues, snakeCase } from './table.js';

export interface Settings extends SettingValues {
  readonly places: Places;
  readonly proxy: ProxySetting | null;
  /** The settings that were given a value, each as `section.key`. */
  readonly chosen: ReadonlySet<string>;
}

export type SettingOverrides = { readonly [Name in keyof SettingValues]?: Partial<SettingValues[Name]> };

/** Takes each setting from `overrides`, else from its variable in `env`, else its default. */
export function loadSettings(env: Environment, overrides: SettingOverrides = {}): Settings {
  const variables = new Map(Object.entries(env).map(([name, text]) => [name.toUpperCase(), text?.trim()]));
  const given: Record<string, Record<string, unknown> | undefined> = overrides;
  rejectUnknown(given);
  const chosen = new Set<string>();

  const readSection = (section: string, prefixes: readonly string[], table: SettingTable): [string, unknown][] =>
    Object.entries(table).map(([key, setting]) => {
      const override = given[section]?.[key];
      const names = prefixes.map((prefix) => prefix + snakeCase(key).toUpperCase());
      const name = override === undefined ? names.find((each) => variables.get(each)) : `${section}.${key}`;
      if (!name) return [key, setting.default];
      const text =
        override === undefined ? expandPlaceholders(name, variables.get(name) ?? '', variables) : asText(override);
      if (text === '') return [key, setting.default];
      chosen.add(`${section}.${key}`);
      return [key, parse(setting, name, text)];
    });

  const sections = Object.entries(SECTIONS).map(([section, { prefixes, table }]) => [
    section,
    Object.fromEntries(readSection(section, prefixes, table)),
  ]);
  const values = Object.fromEntries(sections) as SettingValues;
  return { ...values, places: placesFor(values, env), proxy: proxyIn(env), chosen };
}

/** Overrides go through the same parsers as variables, so that there is one set of rules. */
function asText(value: unknown): string {
  if (value === null) return '';
  return Array.isArray(value) ? JSON.stringify(value) : String(value);
}

function parse(setting: Setting<unknown>, name: string, text: string): unknown {
  const value = setting.parse(text);
  if (value !== undefined) return value;
  const shown = setting.concealed ? '' : `, not ${JSON.stringify(text.slice(0, 60))}`;
  throw new PorchlightError('INVALID_SETTING', `${name} must be ${setting.expects}${shown}.`);
}

function rejectUnknown(given: Record<string, Record<string, unknown> | undefined>): void {
  const known: Record<string, { table: SettingTable } | undefined> = SECTIONS;
  for (const [section, values] of Object.entries(given)) {
    const table = known[section]?.table;
    const unknown = table ? Object.keys(values ?? {}).find((key) => !(key in table)) : '';
    if (unknown === undefined) continue;
    throw new PorchlightError('INVALID_SETTING', `There is no setting ${section}${unknown && `.${unknown}`}.`, {
      nextStep: `Settings are grouped under ${Object.keys(SECTIONS).join(', ')}; docs/settings.md lists them.`,
    });
  }
}
