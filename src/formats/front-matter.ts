/** The block of settings at the top of a page, which a site generator should have removed. */
export interface FrontMatter {
  /** How many of the page's first lines it takes, its closing line included. */
  readonly lineCount: number;
  readonly title: string | null;
  /** When the page was published, as written. */
  readonly date: string | null;
  /** All of it but the title and the names of the fields. */
  readonly otherText: string;
}

export const MAX_FRONT_MATTER_LINES = 100;
const MAX_LENGTH = 16_000;
/** Converters from Markdown take `---` for a rule, and draw it longer. They also join lines, and Gopher wraps them again. */
const BLOCK = /^\n*(\+{3}|-{3,})([ \n].*?)[ \n]\1(?!\S)/s;
const NAME = String.raw`[A-Za-z_][\w-]{0,40} ?[:=](?=[\s"'[]|$)`;
const USUAL_NAME =
  '(?:title|date|layout|tags|categories|draft|slug|permalink|description|author|updated|lastmod|published) ?[:=]';
/** A converter may have dropped the backslash from a quote within it, so a value ends only where a field may. */
const QUOTED = String.raw`(["'])(.{0,500}?)\2(?=\n|$| +(?:#|${NAME}))`;
const BARE = String.raw`((?:(?!\s${USUAL_NAME})[^\n])*)`;
/** A value may have been wrapped to the next line. */
const GAP = String.raw`(?! ${USUAL_NAME})(?:\n(?!\s*${NAME})| *(?=\S))`;
/** An indented field belongs to the one above it. */
const FIELD = new RegExp(String.raw`(?<=^|\n|\S {1,9})(${NAME})(?:${GAP}(?:${QUOTED}|${BARE}))?`, 'gs');
const ANY_NAME = new RegExp(String.raw`(?<!\S)${NAME}`, 'g');
const STARTS_WITH_FIELD = new RegExp(`^${NAME}`);
/** Tells settings from a letter's "Note: …" between two rules. */
const HAS_USUAL_FIELD = new RegExp(String.raw`(?<!\S)${USUAL_NAME}`);

/** Finds YAML (`---`) or TOML (`+++`) front matter among the lines of a page, also where it is all on one line. */
export function readFrontMatter(lines: readonly string[]): FrontMatter | null {
  const top = lines.slice(0, MAX_FRONT_MATTER_LINES).map((line) => line.slice(0, MAX_LENGTH).trimEnd());
  const [block = '', , inside = ''] = BLOCK.exec(top.join('\n').slice(0, MAX_LENGTH)) ?? [];
  const text = inside.replace(/^#.*/gm, '').trim();
  if (!STARTS_WITH_FIELD.test(text) || !HAS_USUAL_FIELD.test(text)) return null;
  const fields = [...text.matchAll(FIELD)];
  const title = fields.find(([, name = '']) => /^title ?[:=]/.test(name));
  const date = fields.find(([, name = '']) => /^(?:date|published|pub_?date|created) ?[:=]/i.test(name));
  // A rule with a date in it parts the entries of a journal.
  if (!title && inside.startsWith(' ')) return null;
  const lineCount = block.split('\n').length;
  const whole = lines.slice(0, lineCount).join(' ');
  return {
    lineCount,
    title: valueIn(title),
    date: valueIn(date),
    otherText: whole.replace(title?.[0].replaceAll('\n', ' ') ?? '', '').replace(ANY_NAME, ''),
  };
}

function valueIn(field: RegExpExecArray | undefined): string | null {
  const [, , quote, quoted = '', bare = ''] = field ?? [];
  const value = quote === '"' ? quoted.replace(/\\(["\\])/g, '$1') : quote ? quoted.replaceAll("''", "'") : bare;
  // A lone > or | says that the value is on the lines below.
  return /^\s*[>|][+-]?$/.test(bare) ? null : value.replace(/\s+/g, ' ').trim() || null;
}
