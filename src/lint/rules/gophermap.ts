import { lineNumberAt, nextMatchingLine } from '../../formats/clean-text.js';
import { itemTypeOfMedia, mapSyntaxOf, mediaTypeOfFile } from '../../formats/file-types.js';
import type { GophermapLine } from '../../formats/gophermap.js';
import { type Destination, isServed } from '../destination.js';
import { hasBareCrs, type LintDocument, sourceOf } from '../document.js';
import { hrefOfSelector } from '../folder/maps.js';
import { faultOfItem, faultOfTitle, startsWithType } from '../gopher-items.js';
import { advice, type Fault, type Report, type Rule, warning } from '../rule.js';
import type { UnmetInclude } from '../site.js';

const SPACES = warning(
  'This looks like an item with spaces where its tabs should be, so it is shown as text.',
  'Put a tab between the title and the selector. Some editors turn tabs into spaces.',
);
const LAST_SPACE = warning('This selector ends in a space, which a server takes for part of the name.', 'Remove it.');
const UNREACHED = warning(
  'The server stops reading at the lone "." or "*" above this line.',
  'Move that line to the end.',
);
const BARE_CR = warning('Lines end in a bare CR, so the server reads them as one.', 'Save it with LF or CR LF.');
const INDENT = 'Put a space before each such line.';
const VANISHES = warning(
  'Gophernicus takes a line that starts with # - : = ~ or % for a directive, so this text is not shown.',
  INDENT,
);
const ENDS_MAP = warning('Gophernicus stops at a line that starts with * or a dot, so the rest is not shown.', INDENT);
const RULE_VANISHES = advice('Gophernicus takes this row of signs for a directive, and does not show it.', INDENT);
const NOT_AN_ITEM = warning(
  'This looks like an item, but is not in the form that geomyidae reads.',
  'Write [type|title|selector|server|port].',
);
const NO_INCLUDE = warning('This line includes a file that is not there.', 'Correct the path, or remove the line.');
const NOT_INCLUDED = advice(
  'This line includes a program, a hidden file or a file outside the folder, which `porchlight host` leaves out.',
  'If you serve the folder with Porchlight, include a text file that is in it.',
);

const ITEM_IN_SPACES = /^([0-9dghIps;])(\S.*?)( +)(\S+)(?: +(\+|[\w.-]*[a-z][\w.-]*|[\d.]{7,}) +(\+|\d{1,5}))?$/;
const MAY_BE_PATH = /\w|^\/$|^\.\.\/?$/;
const INFO_IN_SPACES = /^i.* (\(NULL\)|(null|error)\.host|fake) +[01]$/;
/** Neither blank, nor a lone dot, nor a comment. */
const WRITTEN_LINE = /^(?!\.?[^\S\n]*$|#)/gm;
const MAX_ITEM_LENGTH = 500;

export const gophermap: Rule = {
  name: 'gophermap',
  document(document, site, report) {
    const { at, url, gophermap: lines } = document;
    if (!lines) return;
    if (hasBareCrs(document)) return report(BARE_CR, { at });
    const isGph = mapSyntaxOf(url.path) === 'gph';
    const destinationOf: LookUp = (selector) => site.folder?.destinationAt(hrefOfSelector(url, selector)) ?? null;
    const found = lines.map(
      (line) => (isGph ? faultInGph(line) : itemInSpaces(line, destinationOf)) ?? faultOf(line, destinationOf),
    );
    // An editor that turns tabs into spaces does so on many lines. Alone, `IPhone  a.png` may be a word and a name.
    const hasLostTabs = found.filter((each) => each?.fault === SPACES).length > 1;
    for (const [index, line] of lines.entries()) {
      const { fault, rewritten, isCertain } = found[index] ?? {};
      if (!fault) continue;
      const mayBeWord = fault === SPACES && !hasLostTabs && /^[^\dh]/.test(line.content);
      const place = { at, line: line.line };
      // An item that cannot be read as one leads nowhere, whatever else is wrong with it.
      const explains = fault.severity !== 'advice' && fault !== LAST_SPACE ? [{ rule: 'broken-link', ...place }] : [];
      report(fault, place, {
        evidence: visibly(line.content),
        mend: rewritten && isCertain && !mayBeWord ? (text) => (text === line.content ? rewritten : text) : undefined,
        replacement: rewritten && visibly(rewritten),
        explains,
      });
    }
    if (!isGph) checkLostLines(document, lines, report);
  },
  site({ unmetIncludes }, report) {
    for (const include of unmetIncludes) {
      const fault = faultOfInclude(include);
      if (fault) report(fault, include, { evidence: `=${include.written}` });
    }
  },
};

interface MapLineFault {
  readonly fault: Fault;
  /** The line as it was probably meant. */
  readonly rewritten?: string;
  readonly isCertain?: boolean;
}

/** What a selector of the map leads to. */
type LookUp = (selector: string) => Destination | null;

function faultOf(line: GophermapLine, destinationOf: LookUp): MapLineFault | null {
  if (line.kind === 'item' && line.selector.endsWith(' ') && !line.host && line.content.includes('\t')) {
    const rewritten = line.content.replace(/^([^\t]*\t[^\t]*[^\t ]) +(?=\t|$)/, '$1');
    const isCertain = isServed(destinationOf(line.selector)) || line.selector.startsWith('URL:');
    return { fault: LAST_SPACE, rewritten, isCertain };
  }
  const fault =
    line.kind === 'info' ? faultOfTitle(line.text) : line.kind === 'item' && line.type !== '3' && faultOfItem(line);
  return fault ? { fault } : null;
}

function faultInGph({ kind, content }: GophermapLine): MapLineFault | null {
  const isAttempt = kind === 'info' && /^\[[\w;]\|/.test(content);
  return isAttempt && !(content.startsWith('[i|') && content.trimEnd().endsWith(']')) ? { fault: NOT_AN_ITEM } : null;
}

/** Prose can start with a digit and end in a path, so a line must show more than its shape. */
function itemInSpaces({ kind, content }: GophermapLine, destinationOf: LookUp): MapLineFault | null {
  if (kind !== 'info' || content.includes('\t') || content.length > MAX_ITEM_LENGTH) return null;
  if (INFO_IN_SPACES.test(content.trimEnd())) return { fault: SPACES };
  const [, type = '', title = '', gap = '', selector = '', host, port] = ITEM_IN_SPACES.exec(content.trimEnd()) ?? [];
  if (!type) return null;
  const rewritten = [type + title, selector, ...(host ? [host, port] : [])].join('\t');
  const hasType = startsWithType(type, title);
  const isUrl = /^URL:[a-z]+:/.test(selector);
  const namesServer = host !== undefined && /[.+]|^localhost$/.test(host) && (isUrl || selector.startsWith('/'));
  if (namesServer && (hasType || /\d/.test(type))) return { fault: SPACES, rewritten, isCertain: hasType };
  if (isUrl && type === 'h' && /^\p{Lu}/u.test(title)) return { fault: SPACES, rewritten, isCertain: !host };
  const destination = MAY_BE_PATH.test(selector) ? destinationOf(selector) : null;
  const found = ownItemInSpaces({ type, title, gap, selector, rewritten }, destination);
  return found && host ? { ...found, isCertain: false } : found;
}

/** For a line that names no server and no URL, the evidence is what its last word leads to. */
function ownItemInSpaces(
  { type, title, gap, selector, rewritten }: Record<'type' | 'title' | 'gap' | 'selector' | 'rewritten', string>,
  destination: Destination | null,
): MapLineFault | null {
  const fits = isServed(destination) && fitsType(type, selector, destination);
  if (!startsWithType(type, title))
    return fits && gap.length > 1 && /^\p{L}{3}/u.test(title) ? { fault: SPACES, rewritten } : null;
  if (isServed(destination)) return { fault: SPACES, rewritten, isCertain: fits && isTypeApart(type, title, selector) };
  return /^ +(URL:|\/)|^ {2}.*[./]\w/.test(gap + selector) ? { fault: SPACES } : null;
}

function fitsType(type: string, selector: string, { kind }: Destination): boolean {
  const fitting = kind === 'folder' ? '1' : itemTypeOfMedia(mediaTypeOfFile(selector) ?? 'text/plain');
  return type === fitting || (type === 'I' && fitting === 'g');
}

/** It is in `0About  about.txt`. `0day  notes.txt` and `1Password  1password/` may be the text that they seem to be. */
function isTypeApart(type: string, title: string, selector: string): boolean {
  const firstWord = (type + title).split(' ', 1)[0]?.toLowerCase() ?? '';
  return /^\p{Lu}/u.test(title) && !selector.toLowerCase().includes(firstWord);
}

/** Text that the server will not show. Each kind of loss is reported once for a map, and only the worst. */
function checkLostLines(document: LintDocument, lines: readonly GophermapLine[], report: Report): void {
  const { at } = document;
  const text = sourceOf(document);
  const endAt = text.search(/^[.*]$/m);
  const unreachedAt = endAt < 0 ? Infinity : nextMatchingLine(text, WRITTEN_LINE, endAt + 1);
  if (unreachedAt < Infinity) report(UNREACHED, { at, line: lineNumberAt(text, unreachedAt) });
  // Gophernicus does not know + for the host, so such a map is for a server that has none of its directives.
  if (lines.some(({ content }) => content.endsWith('\t+\t+'))) return;
  const firstText = lines.findIndex(isProse);
  const faults = lines.map((line, index) =>
    lossOf(line, firstText >= 0 && firstText < index && isProse(lines[index + 1])),
  );
  const worst = [ENDS_MAP, VANISHES, RULE_VANISHES].find((fault) => faults.includes(fault));
  const line = worst && lines[faults.indexOf(worst)];
  if (worst && line) report(worst, { at, line: line.line }, { evidence: line.content });
}

function lossOf({ kind, content }: GophermapLine, isAmongText: boolean): Fault | null {
  if (kind === 'comment') return isAmongText && /^#+ \p{L}/u.test(content) ? VANISHES : null;
  if (kind === 'directive') return /^-\p{L}+( \p{L}+){2}/u.test(content) ? VANISHES : null;
  if (kind !== 'info' || content.includes('\t') || !/^[-:=~%*.]/.test(content)) return null;
  if (/^[*.]/.test(content)) return content.trim().length > 1 ? ENDS_MAP : null;
  return /[\p{L}\p{N}]/u.test(content) ? VANISHES : RULE_VANISHES;
}

function isProse(line: GophermapLine | undefined): boolean {
  return line?.kind === 'info' && /\p{L}/u.test(line.content);
}

/** A path with spaces or none of a folder's may be a command, which only the server can find. */
function faultOfInclude({ written, entry }: UnmetInclude): Fault | null {
  if (entry?.kind === 'unreadable') return null;
  return entry || /^\/|^(\.\.\/)+\.|\s|(^|\/)\.\w/.test(written) ? NOT_INCLUDED : NO_INCLUDE;
}

function visibly(line: string): string {
  return line.replaceAll('\t', '⇥').replace(/ (?=⇥|$)/g, '␣');
}
