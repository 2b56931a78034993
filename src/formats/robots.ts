/** One line of a robots.txt that is not only a comment. */
export interface RobotsLine {
  readonly number: number;
  /** In lower case, with common misspellings mended. Empty for a blank line. */
  readonly field: string;
  /** The field's name as it was typed. */
  readonly written: string;
  readonly hasColon: boolean;
  readonly value: string;
}

export interface RobotsRule {
  /** As written after `Disallow:`. An empty one bars nothing. */
  readonly path: string;
  readonly line: number;
}

export interface RobotsGroup {
  readonly line: number;
  /** In lower case. Empty for rules that come before any User-agent line. */
  readonly agents: string[];
  readonly disallows: RobotsRule[];
  readonly allows: RobotsRule[];
  crawlDelaySeconds: number | null;
}

const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^user[-_ ]?agents?$/, 'user-agent'],
  [/^dis{1,2}-?al{1,2}ow(ed)?$/, 'disallow'],
  [/^crawl[-_ ]?delay$/, 'crawl-delay'],
];

const FIELDS = ['user-agent', 'disallow', 'allow', 'crawl-delay'];
const NEXT_FIELD = new RegExp(String.raw`(?<=\s|\\n)(?=(?:${FIELDS.join('|')}) ?:)`, 'i');

export function robotsLines(text: string): RobotsLine[] {
  return text.split(/\r\n|\r|\n/).flatMap((whole, index) => {
    const content = (whole.split('#', 1)[0] ?? '').replace(/\p{Cf}|\0/gu, '').trim();
    return content === '' && whole.includes('#') ? [] : readLine(content, index + 1);
  });
}

/** The fields of a line that lost its line ends, as to `echo` or a web form. For any other line, that line alone. */
export function fieldsOn(line: RobotsLine): RobotsLine[] {
  const [value = '', ...others] = FIELDS.includes(line.field) ? line.value.split(NEXT_FIELD).map(withoutLineEnd) : [];
  return others.length === 0 ? [line] : [{ ...line, value }, ...others.map((each) => readLine(each, line.number))];
}

function withoutLineEnd(text: string): string {
  return text.trim().replace(/(\\r)?\\n$/, '');
}

function readLine(content: string, number: number): RobotsLine {
  const [start = '', written = '', colon] = /^(user agent|crawl delay|[^\s:]*)\s*(:)?/i.exec(content) ?? [];
  const name = written.toLowerCase();
  const field = SPELLINGS.find(([spelling]) => spelling.test(name))?.[1] ?? name;
  return { number, field, written, hasColon: colon !== undefined, value: content.slice(start.length).trim() };
}

/** Where a file can be read two ways, this takes the one that bars more. */
export function parseRobots(text: string): RobotsGroup[] {
  const groups: RobotsGroup[] = [];
  const begin = (line: number): RobotsGroup => {
    const group = { line, agents: [], disallows: [], allows: [], crawlDelaySeconds: null };
    groups.push(group);
    return group;
  };
  const latest = (line: number): RobotsGroup => groups.at(-1) ?? begin(line);
  let listingAgents = false;

  for (const { number, field, value } of robotsLines(text).flatMap(fieldsOn)) {
    if (field === 'user-agent') {
      addAgents(listingAgents ? latest(number) : begin(number), value);
      listingAgents = true;
    } else if (field === 'disallow' || field === 'allow') {
      latest(number)[`${field}s`].push({ path: value, line: number });
      listingAgents = false;
    } else if (field === 'crawl-delay') {
      slowDown(latest(number), Number.parseFloat(value.replace(',', '.')));
    } else if (field === '' && groups.at(-1)?.crawlDelaySeconds != null) {
      // "Wait ten seconds", then a blank line, is a whole group: it does not share the next group's rules.
      listingAgents = false;
    }
  }
  return groups;
}

function addAgents({ agents }: RobotsGroup, value: string): void {
  for (const written of value.toLowerCase().split(/[\s,;"']+/)) {
    const name = written.replace(/\/.*|(?<=.)\*$/s, '');
    if (name !== '') agents.push(name);
  }
}

function slowDown(group: RobotsGroup, seconds: number): void {
  if (seconds >= 0 && Number.isFinite(seconds))
    group.crawlDelaySeconds = Math.max(seconds, group.crawlDelaySeconds ?? 0);
}
