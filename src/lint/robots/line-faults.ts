import { fieldsOn, type RobotsLine } from '../../formats/robots.js';
import type { Scheme } from '../../formats/url.js';
import { AI_AGENTS, LINT_AGENT, OWN_AGENT } from '../../gate/consent.js';
import { advice, error, type Fault, warning } from '../rule.js';
import { misspelt } from '../spelling.js';

/** What is wrong with one line, and what to write in its place: several lines, or null to leave it as it is. */
export interface LineFault {
  readonly fault: Fault;
  readonly mended: string | null;
}

const AGENTS = ['indexer', 'archiver', 'researcher', 'webproxy', 'veronica', OWN_AGENT, LINT_AGENT, ...AI_AGENTS];
const NAMES: Readonly<Record<string, string>> = { 'user-agent': 'User-agent', disallow: 'Disallow' };
const AS_SHOWN = 'Write the line as shown.';

const NO_COLON = error('This line has no colon after its field, so crawlers skip it.', AS_SHOWN);
const RUN_TOGETHER = error(
  'This line holds several fields, and crawlers read only the first.',
  'Give each its own line.',
);
const FIELD = error("This field's name is misspelt, so crawlers skip the line.", AS_SHOWN);
const AGENT = error('This looks like a misspelt agent, and no robot answers to it.', AS_SHOWN);
const AGENT_LIST = error('A User-agent line takes one bare name, so no robot answers to this.', AS_SHOWN);
const NO_AGENT = error('This User-agent line names nobody.', 'Name an agent, or write * for all.');
const PATH_LIST = error('A Disallow line takes one path, so this one matches nothing.', AS_SHOWN);
const NOT_A_PATH = error('A rule must be a bare path that starts with a slash, so this one matches nothing.', AS_SHOWN);
const SPACE = error('A URL has no spaces, so this rule matches nothing.', AS_SHOWN);
const WILDCARD = error(
  'Only some crawlers know * and $. To the rest this rule bars nothing.',
  'Move these pages under one folder and bar that, or list each path.',
);
const LAST_STAR = warning(
  'A rule is a prefix already, and some crawlers take the last * for part of the path.',
  AS_SHOWN,
);
const UNKNOWN = warning('Crawlers skip this line.', 'Start it with # if it is a comment, or remove it.');
const WEB_ONLY = advice(
  'Gemini and Gopher crawlers know only User-agent and Disallow, and most skip this line.',
  'Do not rely on it. To slow a crawler down, answer it with status 44.',
);

/** Whether the mended line is surely what was meant. A guess at an agent or a path could bar the wrong thing. */
export function isSafeToMend({ fault, mended }: LineFault, { value }: RobotsLine): boolean {
  if (fault === NO_COLON || fault === FIELD) return value !== '' && mended?.endsWith(`: ${value}`) === true;
  return fault === LAST_STAR || (fault === NOT_A_PATH && mended === `Disallow: /${value}`);
}

export function faultOfLine(line: RobotsLine, scheme: Scheme): LineFault | null {
  const fields = fieldsOn(line);
  if (fields.length > 1)
    return {
      fault: RUN_TOGETHER,
      mended: fields.map(({ written, value }) => `${written}: ${value}`.trim()).join('\n'),
    };
  const { written, hasColon, value } = line;
  const field = misspelt(line.field, Object.keys(NAMES)) ?? line.field;
  const name = Object.hasOwn(NAMES, field) ? NAMES[field] : undefined;
  if (field === 'allow' || (field === '' && !hasColon)) return null;
  if (!name) return { fault: /^(crawl-delay|sitemap|host)$/.test(field) ? WEB_ONLY : UNKNOWN, mended: null };
  const [valueFault, values] = field === 'disallow' ? mendPath(value, scheme) : mendAgent(value);
  const fault = !hasColon ? NO_COLON : written.toLowerCase() !== field ? FIELD : valueFault;
  if (!fault) return null;
  return { fault, mended: fault === WILDCARD ? null : values.map((each) => `${name}: ${each}`.trim()).join('\n') };
}

function mendAgent(value: string): [Fault | null, string[]] {
  if (value === '') return [NO_AGENT, ['*']];
  const words = value.split(/[\s,;"']+/).filter(Boolean);
  const known = (word: string): string | null => misspelt(word.toLowerCase(), AGENTS);
  const joined = known(value);
  if (joined && !/["',;]/.test(value)) return [AGENT, [joined]];
  // Some robots of the web have a space in their names.
  const isList =
    /[,;"']/.test(value) ||
    (words.length > 1 && words.every((word) => word === '*' || AGENTS.includes(word.toLowerCase())));
  return isList ? [AGENT_LIST, words.map((word) => known(word) ?? word)] : [null, [value]];
}

function mendPath(value: string, scheme: Scheme): [Fault | null, string[]] {
  const parts = value.split(/[\s,]+/).filter(Boolean);
  const isList = parts.length > 1 && parts.every((part) => part.startsWith('/'));
  const written = isList ? parts : [value];
  const rooted = written.map((path) => asPath(path, scheme));
  const paths = rooted.map((path) => withoutLastStars(scheme === 'gemini' ? path.replaceAll(' ', '%20') : path));
  if (isList) return [PATH_LIST, paths];
  if (paths.some((path) => /\*|\$$/.test(path))) return [WILDCARD, paths];
  if (rooted[0] !== value) return [NOT_A_PATH, paths];
  if (scheme === 'gemini' && value.includes(' ')) return [SPACE, paths];
  return [value.endsWith('*') ? LAST_STAR : null, paths];
}

/** A Gopher selector need not start with a slash. */
function asPath(written: string, scheme: Scheme): string {
  const path = written
    .replace(/^["'](.*)["']$/, '$1')
    .replace(/^gopher:\/\/[^/]*\/.(?=\/)/i, '')
    .replace(/^[a-z]+:\/\/[^/]*\/?/i, '/');
  if (path === '*') return '/';
  return path === '' || path.startsWith('/') || scheme === 'gopher' ? path : `/${path.replace(/^\.\//, '')}`;
}

function withoutLastStars(path: string): string {
  let end = path.length;
  while (path[end - 1] === '*') end--;
  return path.slice(0, end);
}
