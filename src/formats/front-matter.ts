/** The block of settings at the top of a page, which a site generator should have removed. */
export interface FrontMatter {
  /** How many of the page's first lines it takes, its closing line included. */
  readonly lineCount: number;
  readonly title: string | null;
}

const MAX_LINES = 100;
/** Converters from Markdown take `---` for a rule, and draw it longer. */
const DELIMITER = /^(\+{3}|-{3,})$/;
const FIELD = /^[A-Za-z_][\w-]{0,40} ?[:=]( |$|["'[])/;
/** Tells settings from a letter's "Note: …" between two rules. */
const USUAL_FIELD = /^(title|date|layout|tags|categories|draft|slug|permalink|description|author) ?[:=]/;
const OPEN_QUOTE = /^title ?[:=] ?"[^"]*$/;
const TITLE = /^title ?[:=] ?(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|(.+))/;

/** Finds YAML (`---`) or TOML (`+++`) front matter among the lines of a page. */
export function readFrontMatter(lines: readonly string[]): FrontMatter | null {
  const start = lines.slice(0, MAX_LINES).map((line) => line.trimEnd());
  const opening = start.findIndex((line) => line !== '');
  const delimiter = start[opening] ?? '';
  const closing = DELIMITER.test(delimiter) ? start.indexOf(delimiter, opening + 1) : -1;
  if (closing < 0) return null;
  const fields = start.slice(opening + 1, closing).filter((line) => line !== '' && !line.startsWith('#'));
  if (!FIELD.test(fields[0] ?? '') || !fields.some((line) => USUAL_FIELD.test(line))) return null;
  return { lineCount: closing + 1, title: unwrapped(fields).map(titleOn).find(Boolean) ?? null };
}

/** A value in quotes may go on over the next lines, as it does where a page was wrapped for Gopher. */
function unwrapped(fields: readonly string[]): string[] {
  return fields.map((line, at) =>
    OPEN_QUOTE.test(line)
      ? fields
          .slice(at, at + 4)
          .map((each) => each.trim())
          .join(' ')
      : line,
  );
}

function titleOn(line: string): string | undefined {
  const [, doubleQuoted, singleQuoted, bare] = TITLE.exec(line.slice(0, 1000)) ?? [];
  // A lone > or | says that the value is on the lines below.
  if (bare !== undefined) return /^\s*[>|][+-]?$/.test(bare) ? undefined : bare.trim();
  return (doubleQuoted?.replace(/\\(["\\])/g, '$1') ?? singleQuoted?.replaceAll("''", "'"))?.trim();
}
