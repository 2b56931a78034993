import { cleanBody, cleanLine } from '../../formats/clean-text.js';
import { unframeText } from '../../formats/gopher-text.js';
import { robotsLines } from '../../formats/robots.js';
import type { RobotsEdit } from '../rule.js';
import type { Site } from '../site.js';

/** The site's own robots.txt with the findings' changes made and its comments kept. Null if none calls for a change. */
export function correctedRobots(
  { robots: [file], scheme }: Site,
  all: readonly { readonly at: string; readonly edit: RobotsEdit }[],
): string | null {
  const edits = all.filter(({ at, edit }) => at === file?.at || (edit !== 'rewrite' && 'bar' in edit));
  if (edits.length === 0) return null;
  const served = file?.groups.length ? file.text : '';
  const written = scheme === 'gopher' ? unframeText(served).text : served;
  const lines: (string | null)[] = written.split(/\r\n|\r|\n/).map(cleanLine);
  const bars = new Set<string>();
  for (const { edit } of edits) {
    if (edit === 'rewrite') continue;
    if ('bar' in edit) bars.add(edit.bar);
    else lines[edit.line - 1] = edit.text === null ? null : cleanBody(edit.text);
  }
  const mended = lines.filter((line) => line !== null).join('\n');
  return `${withBars(mended.trim(), [...bars])}\n`;
}

/** Some crawlers read only the first group that fits them, so new rules join a group that is for everyone alone. */
function withBars(text: string, paths: readonly string[]): string {
  const parsed = robotsLines(text);
  const isAgent = (index: number): boolean => parsed[index]?.field === 'user-agent';
  const group = parsed.findIndex(
    ({ value }, at) => isAgent(at) && value === '*' && !isAgent(at - 1) && !isAgent(at + 1),
  );
  const next = parsed.findIndex((_, at) => at > group && isAgent(at));
  const own = parsed.slice(group + 1, next < 0 ? undefined : next);
  const present = new Set(group < 0 ? [] : own.map(({ field, value }) => `${field} ${value}`));
  const rules = paths.filter((path) => !present.has(`disallow ${path}`)).map((path) => `Disallow: ${path}`);
  if (rules.length === 0) return text;
  if (group < 0) return `${text}\n\nUser-agent: *\n${rules.join('\n')}`.trim();
  const lines = text.split('\n');
  // An empty Disallow says "everything is open", which would no longer be so.
  const [first] = own;
  const replaced = first?.field === 'disallow' && first.value === '' ? first : null;
  const start = replaced ? replaced.number - 1 : (parsed[group]?.number ?? 0);
  return [...lines.slice(0, start), ...rules, ...lines.slice(start + (replaced ? 1 : 0))].join('\n');
}
