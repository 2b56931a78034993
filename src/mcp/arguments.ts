import { PorchlightError } from '../errors/error.js';
import { cleanLine, shorten } from '../formats/clean-text.js';
import type { Tool } from './tool.js';
import { type JsonSchema, schemaOf } from './tool-schemas.js';

const MAX_IGNORED = 20;
const MAX_NAME_CHARS = 40;

/**
 * Checks a call's arguments, after taking each for what it plainly means. Some clients send every value as a string,
 * some send null for each that is unset, and models fill those they do not need with "", 0 or [].
 */
export function readArguments(tool: Tool, given: Record<string, unknown>): Record<string, unknown> {
  const { properties = {}, required = [] } = schemaOf(tool, 'input');
  const unknownKeys = unknownKeysIn(tool, given);
  const values = Object.entries(properties).flatMap(([name, schema]) => {
    const value = converted(given[keyFor(name, given, unknownKeys)], schema as JsonSchema);
    const isUnset = value == null || (!required.includes(name) && isFiller(name, value, schema as JsonSchema));
    return isUnset ? [] : [[name, value]];
  });
  const taken: Record<string, unknown> = Object.fromEntries(values);
  const { data, error } = tool.input.safeParse(taken);
  if (!error) return data;

  // The values are not quoted, as one may be the answer to a prompt.
  const wrong = [...new Set(error.issues.map(({ path }) => String(path[0])))].filter((name) => name in properties);
  const faults = wrong.map((name) => `${name} is ${name in taken ? 'not valid' : 'missing'}.`);
  const remedies = wrong.map((name) => `${name} as ${expected(properties[name] as JsonSchema)}`);
  if (wrong.length === 0) throw new PorchlightError('INVALID_REQUEST', error.issues[0]?.message);
  throw new PorchlightError('INVALID_REQUEST', faults.join(' '), {
    nextStep: `Call again with ${remedies.join(', and ')}.`,
  });
}

/** The arguments that play no part in a call. They do not fail it, since some clients add their own. */
export function ignoredArguments(tool: Tool, given: Record<string, unknown>): string[] {
  const unknownKeys = unknownKeysIn(tool, given);
  const used = new Set(Object.keys(tool.input.shape).map((name) => keyFor(name, given, unknownKeys)));
  const ignored = unknownKeys.filter((key) => !used.has(key));
  return ignored.slice(0, MAX_IGNORED).map((key) => shorten(cleanLine(key), MAX_NAME_CHARS));
}

function unknownKeysIn({ input }: Tool, given: Record<string, unknown>): string[] {
  return Object.keys(given).filter((key) => given[key] != null && !Object.hasOwn(input.shape, key));
}

/** Also `maxChars` for `max_chars`, or `url` for `urls`. To ignore one would do something else than was asked. */
function keyFor(name: string, given: Record<string, unknown>, unknownKeys: readonly string[]): string {
  const stem = (key: string): string => key.toLowerCase().replace(/[_-]|s$/g, '');
  return (given[name] == null && unknownKeys.find((key) => stem(key) === stem(name))) || name;
}

/** The value in the type that the schema wants, or as it came if it has no plain meaning in that type. */
function converted(value: unknown, schema: JsonSchema): unknown {
  if (value == null) return value;
  if (schema.type === 'array') {
    const list = Array.isArray(value) && !isListText(value) ? value : listIn([value].flat()[0]);
    return list.map((item) => converted(item, schema.items as JsonSchema) ?? '');
  }
  if (Array.isArray(value) && value.length <= 1 && typeof value[0] !== 'object') return converted(value[0], schema);
  if (typeof value === 'object') return value;

  const word = String(value).trim().toLowerCase();
  if (schema.enum) return schema.enum.find((name) => String(name).toLowerCase() === word) ?? value;
  if (schema.type === 'string') return String(value);
  if (schema.type === 'boolean')
    return /^(true|1|yes|on)$/.test(word) || (/^(false|0|no|off)$/.test(word) ? false : value);
  return NUMBER.test(word) ? Number(word.replaceAll(',', '')) : value;
}

const NUMBER = /^[+-]?(\d+|\d{1,3}(,\d{3})+)(\.\d*)?(e\+?\d+)?$/;

/** Some clients wrap what is typed into a list's field in a list of their own. */
function isListText([first, ...others]: unknown[]): boolean {
  return others.length === 0 && typeof first === 'string' && first.startsWith('[');
}

/** A list that came as one value: in JSON, as Python prints it, or with its URLs apart by commas or white space. */
function listIn(value: unknown): unknown[] {
  if (typeof value !== 'string') return [value];
  const text = value.trim();
  if (NOTHING.test(text)) return [];
  const isBracketed = text.startsWith('[') && text.endsWith(']');
  try {
    if (isBracketed) return JSON.parse(text);
  } catch {
    // Then it is split as any other text is.
  }
  return (isBracketed ? text.slice(1, -1).trim() : text)
    .split(/[\s,](?=['"]?[a-z]+:\/\/)/i)
    .map((item, index, all) => (index < all.length - 1 ? item.trimEnd().replace(/,$/, '') : item))
    .map((item) => item.replace(/^(['"])(.*)\1$/s, '$2'));
}

const NOTHING = /^(|null|none|undefined)$/i;
/** These are never fillers: an empty answer to a prompt is an answer, and a page may be searched for "null". */
const FREE_TEXT = new Set(['input', 'search', 'find', 'query', 'name']);

function isFiller(name: string, value: unknown, schema: JsonSchema): boolean {
  if (typeof value === 'object') return Object.keys(value ?? {}).length === 0;
  if (value === 0) return (schema.minimum ?? 0) > 0;
  if (value === false) return schema.type !== 'boolean';
  return typeof value === 'string' && !FREE_TEXT.has(name) && NOTHING.test(value.trim());
}

function expected({ type, enum: names, minimum, maximum, items, maxItems, maxLength }: JsonSchema): string {
  if (names) return `one of ${names.join(', ')}`;
  if (type === 'boolean') return 'true or false';
  if (type === 'string') return maxLength ? `a string of at most ${maxLength} characters` : 'a string';
  if (type === 'array')
    return `a list${maxItems ? ` of at most ${maxItems}` : ''}, each item ${expected(items as JsonSchema)}`;
  const range = `${minimum === undefined ? '' : ` from ${minimum}`}${maximum === undefined ? '' : ` up to ${maximum}`}`;
  return `a ${type === 'integer' ? 'whole ' : ''}number${range}`;
}
