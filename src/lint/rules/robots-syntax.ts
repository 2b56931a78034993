import { type RobotsLine, robotsLines } from '../../formats/robots.js';
import type { Scheme } from '../../formats/url.js';
import type { Mend } from '../document.js';
import { faultOfLine, isSafeToMend } from '../robots/line-faults.js';
import { advice, error, type FindingDetails, type Report, type Rule, warning } from '../rule.js';
import type { Robots } from '../site.js';

const ORPHANED = error(
  'This rule comes before any User-agent line, so it binds nobody.',
  'Put "User-agent: *" above it.',
);
const BARE_CR = error(
  'Lines end in a bare CR, so crawlers read the whole file as one line.',
  'Save it with LF or CR LF.',
);
const GAP = warning(
  'To older crawlers a blank line ends a group, and the rules below it bind nobody.',
  'Remove the blank line.',
);
const NO_RULES = warning(
  'This agent has no rule under it, so nothing is barred to it.',
  'Add a Disallow line, or remove this one.',
);
const ALLOW = warning(
  'Gemini and Gopher crawlers do not know Allow, so it reopens nothing that a Disallow bars.',
  'Remove it, and make the Disallow lines narrower.',
);
const IDLE_ALLOW = advice('Gemini and Gopher crawlers do not know Allow.', 'Remove it: what is not barred is open.');
const MAX_RULES_COMPARED = 200;

export const robotsSyntax: Rule = {
  name: 'robots-syntax',
  site({ robots, scheme }, report) {
    for (const file of robots) {
      // A server that answers anything sends a page here, which was never meant as rules.
      if (file.groups.length === 0 && file.reply && !file.reply.header?.meta.startsWith('text/plain')) continue;
      if (/\r(?![\n\r]|$)/.test(file.text)) report(BARE_CR, file, { edit: 'rewrite' });
      const lines = robotsLines(file.text);
      checkLines(file, lines, scheme, report);
      checkGroups(file, lines, report);
    }
  },
};

function checkLines(
  { at, text, groups, reply }: Robots,
  lines: readonly RobotsLine[],
  scheme: Scheme,
  report: Report,
): void {
  const written = text.split(/\r\n|\r|\n/);
  let hasAgent = false;
  for (const line of lines) {
    const evidence = written[line.number - 1]?.trim() ?? '';
    if (evidence === '.' && reply && !reply.header) continue;
    const { fault = null, mended = null } = faultOfLine(line, scheme) ?? {};
    const isOrphaned: boolean = !hasAgent && line.field === 'disallow' && line.value !== '';
    hasAgent ||= isOrphaned || line.field === 'user-agent' || (mended?.startsWith('User-agent') ?? false);
    const place = { at, line: line.number };
    if (fault && (groups.length > 0 || !reply || mended)) {
      const isSafe = !reply && isSafeToMend({ fault, mended }, line);
      report(fault, place, { evidence, ...(mended !== null && correction(line, evidence, mended, isSafe)) });
    }
    if (isOrphaned)
      report(ORPHANED, place, { evidence, edit: { line: line.number, text: `User-agent: *\n${mended ?? evidence}` } });
  }
}

function correction({ number }: RobotsLine, written: string, mended: string, isSafe: boolean): FindingDetails {
  // A comment at the end of the line stays.
  const mend: Mend = (text) => (text.trim() === written ? text.replace(/^[^#]*[^#\s]/, () => mended) : text);
  const replacement = mended.replaceAll('\n', '  ⏎  ');
  return { replacement, cause: mended, edit: { line: number, text: mended }, ...(isSafe && { mend }) };
}

function checkGroups({ at, groups }: Robots, lines: readonly RobotsLine[], report: Report): void {
  lines.forEach(({ field, hasColon, number }, index) => {
    const isGap =
      field === '' && !hasColon && lines[index + 1]?.field === 'disallow' && (groups[0]?.line ?? Infinity) < number;
    if (isGap) report(GAP, { at, line: number }, { edit: { line: number, text: null } });
  });
  const barred = groups.flatMap(({ disallows }) => disallows).slice(0, MAX_RULES_COMPARED);
  const hasTypo = lines.some((line) => faultOfLine(line, 'gopher')?.mended);
  for (const { line, disallows, allows, crawlDelaySeconds } of groups) {
    if (disallows.length + allows.length === 0 && crawlDelaySeconds === null && !hasTypo)
      report(NO_RULES, { at, line });
    for (const allow of allows) {
      const reopens = barred.some(({ path }) => path !== '' && allow.path.startsWith(path));
      report(reopens ? ALLOW : IDLE_ALLOW, { at, line: allow.line });
    }
  }
}
