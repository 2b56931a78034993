/** One row of the settings table. */
export interface Setting<Value> {
  readonly default: Value;
  readonly about: string;
  /** Completes "must be …" in an error, and fills a column of the reference page. */
  readonly expects: string;
  /** Set on values that no log, result or error may show. */
  readonly concealed?: boolean;
  /** Gives undefined for text that is not a valid value. */
  parse(text: string): Value | undefined;
}

export type SettingTable = Readonly<Record<string, Setting<unknown>>>;
export type ValuesOf<Table extends SettingTable> = { readonly [Key in keyof Table]: Table[Key]['default'] };

export function flag(fallback: boolean, about: string): Setting<boolean> {
  const parse = (text: string): boolean | undefined => {
    if (/^(true|1|yes|on)$/i.test(text)) return true;
    return /^(false|0|no|off)$/i.test(text) ? false : undefined;
  };
  return { default: fallback, about, expects: 'true or false', parse };
}

export function integer(fallback: number, min: number, max: number, about: string): Setting<number> {
  const parse = (text: string): number | undefined => (/^\d+$/.test(text) ? within(text, min, max) : undefined);
  return { default: fallback, about, expects: `a whole number from ${min} to ${max}`, parse };
}

export function decimal(fallback: number, min: number, max: number, about: string): Setting<number> {
  const parse = (text: string): number | undefined => (/^[\d.]+$/.test(text) ? within(text, min, max) : undefined);
  return { default: fallback, about, expects: `a number from ${min} to ${max}`, parse };
}

export function choice<const Name extends string>(
  fallback: Name,
  names: readonly Name[],
  about: string,
): Setting<Name> {
  const parse = (text: string): Name | undefined => names.find((name) => name.toLowerCase() === text.toLowerCase());
  return { default: fallback, about, expects: `one of ${names.join(', ')}`, parse };
}

export function concealedText(expects: string, about: string, pattern = /./): Setting<string | null> {
  return { default: null, about, expects, concealed: true, parse: (text) => (pattern.test(text) ? text : undefined) };
}

export function list<Item>(
  items: string,
  parseItem: (text: string) => Item | undefined,
  about: string,
): Setting<readonly Item[] | null> {
  const parse = (text: string): readonly Item[] | undefined => {
    const parsed = splitList(text).map(parseItem);
    return parsed.every((item) => item !== undefined) ? parsed : undefined;
  };
  return { default: null, about, expects: `${items}, with commas between or as a JSON array`, parse };
}

/** An empty one is refused, since it could mean "nothing" as well as "anything". */
export function allowList<Item>(
  items: string,
  parseItem: (text: string) => Item | undefined,
  about: string,
): Setting<readonly Item[] | null> {
  const setting = list(items, parseItem, about);
  return { ...setting, parse: (text) => (splitList(text).length > 0 ? setting.parse(text) : undefined) };
}

function splitList(text: string): string[] {
  let items: unknown[] = text.split(',');
  try {
    if (text.startsWith('[')) items = JSON.parse(text);
  } catch {
    // Not JSON after all: "[::1]" is a host.
  }
  return items.map((item) => String(item).trim()).filter((item) => item !== '');
}

function within(text: string, min: number, max: number): number | undefined {
  const value = Number(text);
  return value >= min && value <= max ? value : undefined;
}
