import { inputSchemaOf, outputSchemaOf } from '../../../src/mcp/json-schema.js';
import { cacheFields, incompleteField, pagingFields, requestFields } from '../../../src/page/results/common.js';
import { code, page, table } from './markdown.js';

const SHARED = Object.fromEntries(
  Object.entries({ ...pagingFields, ...incompleteField, ...cacheFields, ...requestFields }).map(([name, schema]) => [
    name,
    outputSchemaOf(schema),
  ]),
);

function typeOf(json): string {
  if ('const' in json) return code(json.const);
  if (json.enum)
    return json.enum
      .filter((value) => value !== null)
      .map(code)
      .join(', ');
  if (json.anyOf ?? json.oneOf) return (json.anyOf ?? json.oneOf).map(typeOf).join(' or ');
  return json.type === 'array'
    ? `list of ${json.items ? typeOf(json.items) : 'value'}s`
    : [json.type].flat().join(' or ');
}

function rowsOf(json, path = '', isWanted = (_name: string) => true): unknown[][] {
  const { properties = {}, required = [] } = json.items ?? json.anyOf?.[0] ?? json;
  return Object.entries(properties)
    .filter(([name]) => isWanted(name))
    .flatMap(([name, field]) => [
      [
        code(`${path}${name}${required.includes(name) ? '' : '?'}`),
        typeOf(field),
        field.description ?? field.items?.description,
      ],
      ...rowsOf(field, `${path}${name}${field.type === 'array' ? '[]' : ''}.`),
    ]);
}

const fieldsOf = (json, isWanted?, column = 'Field') => table([column, 'Type', 'Notes'], rowsOf(json, '', isWanted));
const kindsOf = (output) => output.oneOf ?? output.anyOf ?? kindsOf(output.properties.result.items);

/** The kinds of result in the order that they were met, each under a title of its own. */
class Kinds {
  readonly titles = new Map();

  /** The kind itself, or one met earlier that it only adds fields to. */
  baseOf(json, tool: string) {
    const isBase = (other) =>
      Object.keys(other.properties).every((name) => other.properties[name] === json.properties[name]);
    const base = [...this.titles.keys()].find(isBase);
    const kind = json.properties.kind.const;
    if (!base) this.titles.set(json, [...this.titles.values()].includes(kind) ? `${kind} from ${tool}` : kind);
    return base ?? json;
  }

  linkTo(json): string {
    return `[${code(json.properties.kind.const)}](#${this.titles.get(json).replaceAll(' ', '-')})`;
  }
}

function toolSection({ name, description, input, output }, kinds: Kinds): string {
  const whole = outputSchemaOf(output);
  const json = whole.anyOf?.find(({ properties }) => properties?.result) ?? whole;
  const bases = kindsOf(json).map((kind) => kinds.baseOf(kind, name));
  const gives = json.properties?.result
    ? 'Gives `{"result": […]}`, with one of these for each URL, in order:'
    : 'Gives';
  const [first] = kindsOf(json);
  const added = first === bases[0] ? [] : ['A page also has:', fieldsOf(first, (field) => !bases[0].properties[field])];
  const links = bases.map((base) => kinds.linkTo(base)).join(', ');
  return [
    `### ${name}`,
    description,
    fieldsOf(inputSchemaOf(input), undefined, 'Argument'),
    `${gives} ${links}.`,
    ...added,
  ].join('\n\n');
}

function kindSection([json, title]): string {
  const shared = Object.keys(json.properties).filter((name) => json.properties[name] === SHARED[name]);
  const own = fieldsOf(json, (name) => name !== 'kind' && !shared.includes(name));
  return [`### ${title}`, own, ...(shared.length > 0 ? [`Also ${shared.map(code).join(', ')}.`] : [])].join('\n\n');
}

export function toolsPage(tools): string {
  const kinds = new Kinds();
  return page(
    'Tools and results',
    'A name that ends in `?` may be left out. "Untrusted" marks what a stranger wrote. [Reading](reading.md) explains views, windows and the cache. ' +
      '`library_search` and `archive_fetch` need a [library](library.md).',
    "A result is the call's `structuredContent`, and is repeated as compact JSON in its text. `isError` is true when its `kind` is `error`, except for one URL of a batch. A batch that is refused as a whole gives one `error`.",
    '## Tools',
    ...tools.map((tool) => toolSection(tool, kinds)),
    '## Results',
    ...[...kinds.titles].map(kindSection),
    '### Shared fields',
    fieldsOf({ properties: SHARED, required: [...Object.keys({ ...pagingFields, ...cacheFields }), 'request_info'] }),
    '## Resource and prompts',
    'The resource `gopher-mcp://policy` lists the settings in force, without storage paths. ' +
      'The prompts are `explore_capsule(url)`, `summarize_gemlog(url, posts?)` and `catch_me_up`.',
  );
}
