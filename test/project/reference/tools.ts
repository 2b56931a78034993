import * as z from 'zod';
import { schemaOf } from '../../../src/mcp/tool-schemas.js';
import { cacheFields, incompleteField, pagingFields, requestFields } from '../../../src/page/results/common.js';
import { gemtextResult } from '../../../src/page/results/content.js';
import { FieldLists, isSame } from './fields.js';
import { code, page } from './markdown.js';

/** Fields that many kinds of result have, by the title under which each group is described. */
const GROUPS = Object.entries({
  view: gemtextResult.pick({
    text: true,
    outline: true,
    links: true,
    matches: true,
    words_apart: true,
    say_hello: true,
  }).shape,
  paging: pagingFields,
  download: { ...incompleteField, ...cacheFields },
  request: requestFields,
}).map(([title, shape]) => ({ title, json: schemaOf({ output: z.object(shape) }, 'output') }));

const only = (json, isWanted) => ({
  ...json,
  properties: Object.fromEntries(Object.entries(json.properties).filter(([name]) => isWanted(name))),
});
const linkTo = (text: string, title = text) => `[${code(text)}](#${title.replaceAll(' ', '-')})`;
const kindsOf = (output) => output.oneOf ?? output.anyOf ?? kindsOf(output.properties.result.items);

/** The kinds of result in the order that they were met, each under a title of its own. */
class Kinds {
  readonly titles = new Map();

  /** The kind itself, or one met earlier that it only adds fields to. */
  baseOf(json, tool: string) {
    const isBase = (other) =>
      Object.keys(other.properties).every((name) => isSame(other.properties[name], json.properties[name]));
    const base = [...this.titles.keys()].find(isBase);
    const kind = json.properties.kind.const;
    if (!base) this.titles.set(json, [...this.titles.values()].includes(kind) ? `${kind} from ${tool}` : kind);
    return base ?? json;
  }

  linkTo(json): string {
    return linkTo(json.properties.kind.const, this.titles.get(json));
  }
}

function toolSection(tool, kinds: Kinds, lists: FieldLists): string {
  const { name, description } = tool;
  const whole = schemaOf(tool, 'output');
  const json = whole.anyOf?.find(({ properties }) => properties?.result) ?? whole;
  const bases = kindsOf(json).map((kind) => kinds.baseOf(kind, name));
  const gives = json.properties?.result
    ? 'Gives `result`, and `next_offsets` and `next_step` if [the batch was cut](reading.md#batches). `result` lists these, in the order of the URLs:'
    : 'Gives';
  const [first] = kindsOf(json);
  const added = only(first, (field) => !bases[0].properties[field]);
  return [
    `### ${name}`,
    description,
    lists.of(schemaOf(tool, 'input'), linkTo(name)),
    `${gives} ${bases.map((base) => kinds.linkTo(base)).join(', ')}.`,
    ...(Object.keys(added.properties).length === 0 ? [] : ['A page also has:', lists.of(added, linkTo(name))]),
  ].join('\n\n');
}

function kindSection(json, kinds: Kinds, lists: FieldLists): string {
  const groups = GROUPS.filter((group) =>
    Object.entries(group.json.properties).every(([name, field]) => isSame(json.properties[name], field)),
  );
  const own = only(json, (name) => name !== 'kind' && !groups.some((group) => group.json.properties[name]));
  const links = groups.map(({ title }) => `[${title}](#${title}-fields)`);
  return [
    `### ${kinds.titles.get(json)}`,
    lists.of(own, kinds.linkTo(json)),
    ...(links.length > 0 ? [`Also the ${new Intl.ListFormat('en-GB').format(links)} fields.`] : []),
  ].join('\n\n');
}

export function toolsPage(tools): string {
  const kinds = new Kinds();
  const lists = new FieldLists();
  return page(
    'Tools and results',
    'Look up what an MCP tool takes and gives. A name that ends in `?` may be left out. A value is a string unless its type or its own fields are given. "Untrusted" marks what a stranger wrote. ' +
      '[Reading](reading.md) explains windows and the cache, and which fields the lean views leave out. `library_search` and `archive_fetch` need a [library](library.md).',
    "A result is the call's `structuredContent`, and is repeated as compact JSON in its text. `isError` is true when its `kind` is `error`, except for one URL of a batch. A batch that is refused as a whole gives one `error`. Any result may have `ignored_arguments`, which names the arguments that the tool does not know.",
    '## Tools',
    ...tools.map((tool) => toolSection(tool, kinds, lists)),
    '## Fields that results share',
    ...GROUPS.flatMap(({ title, json }) => [
      `### ${title} fields`,
      lists.of(json, `the [${title} fields](#${title}-fields)`),
    ]),
    '## Results',
    ...[...kinds.titles.keys()].map((json) => kindSection(json, kinds, lists)),
    '## Resource and prompts',
    'The resource `gopher-mcp://policy` lists the settings in force, without storage paths. ' +
      'The prompts are `explore_capsule(url)`, `summarize_gemlog(url, posts?)` and `catch_me_up`.',
  );
}
