import { code } from './markdown.js';

/** Fewer repeated fields than this are easier to read in place than to look up. */
const WORTH_A_LOOK_UP = 4;
/** Notes that only repeat the name of their field. */
const EVIDENT = /^(label|title|heading|host|selector|a URL)$/;

const objectIn = (json) => json.items ?? json.anyOf?.[0] ?? json;
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function typeOf(json): string {
  if ('const' in json) return code(json.const);
  if (json.enum)
    return json.enum
      .filter((value) => value !== null)
      .map(code)
      .join(', ');
  if (json.anyOf ?? json.oneOf) return (json.anyOf ?? json.oneOf).map(typeOf).join(' or ');
  if (json.type === 'array') return json.items?.type === 'object' ? 'list' : `${typeOf(json.items)}s`;
  return [json.type].flat().join(' or ');
}

/** A field's type in brackets, and its note. A plain string needs no type, nor does an object whose fields follow. */
function describe(field) {
  const [, untrusted, note] = /^(Untrusted: )?(.*)/.exec(field.description ?? objectIn(field).description ?? '');
  const type = typeOf(field)
    .replace(/^(string|object)$/, '')
    .replace(/^(string|object) or null$/, 'nullable');
  const marks = [type, untrusted && 'untrusted'].filter(Boolean).join(', ');
  return { marks: marks && ` (${marks})`, note: EVIDENT.test(note) ? '' : note };
}

/** Writes nested lists of fields, and points back to the fields that it has already described. */
export class FieldLists {
  readonly #described = [];

  /** `where` is the link by which later lists point to this one. */
  of(json, where: string): string {
    return this.#linesOf(json, where).join('\n');
  }

  #linesOf(json, where: string, parent = ''): string[] {
    const { properties = {}, required = [] } = objectIn(json);
    const nameOf = (name: string) => code(`${name}${required.includes(name) ? '' : '?'}`);
    const repeated = this.#mostRepeated(properties);
    this.#described.push({ properties, where: parent ? `${code(parent)} of ${where}` : where });

    const lines = [];
    if (repeated?.isWhole) lines.push(`- All that is in ${repeated.where}`);
    else if (repeated) lines.push(`- ${repeated.names.map(nameOf).join(', ')}, as in ${repeated.where}`);

    let followsBare = false;
    for (const [name, field] of Object.entries(properties)) {
      if (repeated?.names.includes(name)) continue;
      const { marks, note } = describe(field);
      const inner = this.#linesOf(field, where, name).map((line) => `  ${line}`);
      const isBare = !note && inner.length === 0;
      if (isBare && followsBare) lines.push(`${lines.pop()}; ${nameOf(name)}${marks}`);
      else lines.push(`- ${nameOf(name)}${marks}${note && `: ${note}`}`, ...inner);
      followsBare = isBare;
    }
    return lines;
  }

  #mostRepeated(properties) {
    return this.#described
      .map(({ where, properties: earlier }) => {
        const names = Object.keys(properties).filter((name) => isSame(properties[name], earlier[name]));
        return { where, names, isWhole: names.length === Object.keys(earlier).length };
      })
      .filter(({ names }) => names.length >= WORTH_A_LOOK_UP)
      .sort((a, b) => b.names.length - a.names.length)[0];
  }
}
