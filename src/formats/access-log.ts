// The access logs of molly-brown, Gophernicus, Agate and gmid, as they write them or as syslog and the journal pass them on.
import { isIP } from 'node:net';
import { gopherUrl } from './gopher-url.js';
import { parseAuthority } from './host.js';
import type { ByteString } from './percent.js';
import { DAY_MS, parseIsoTime } from './time.js';
import { parseUrl, type SiteUrl } from './url.js';

export type LogFormat = 'molly-brown' | 'gophernicus' | 'gophernicus-syslog' | 'agate' | 'gmid';

export interface LoggedRequest {
  readonly format: LogFormat;
  /** Null in gmid's default style, unless syslog has added one. */
  readonly time: number | null;
  /** Null where the server left it out. */
  readonly address: string | null;
  /** What was asked for, as a URL in the log's own spelling. It is a stranger's text, and may be no URL at all. */
  readonly target: ByteString;
}

type Field = 'time' | 'address' | 'target' | 'host';

interface LineForm {
  readonly format: LogFormat;
  readonly pattern: RegExp;
  /** The number of the pattern's group that holds each field. Named groups would cost an object for each line. */
  readonly groups: Readonly<Partial<Record<Field, number>>>;
}

const ADDRESS = String.raw`\[?([\da-fA-F:.]{2,45})(?:%[\w.-]{1,16})?\]?`;
const ISO_TIME = String.raw`(\d{4}-\d\d-\d\dT[\d:.,]{8,18}(?:Z|[+-]\d\d:?\d\d))`;
const WEB_TIME = String.raw`(\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})`;
/** rsyslog writes a tab as #011, and journalctl as spaces. */
const TAB = String.raw`(?:\t|#011| {1,8})`;

function form(format: LogFormat, pattern: string, ...fields: Field[]): LineForm {
  const groups = Object.fromEntries(fields.map((field, index) => [field, index + 1]));
  return { format, pattern: new RegExp(`^${pattern}`, 's'), groups };
}

// A visitor chooses the target, so each address is found from the start or the end of the line, never from its middle.
const FORMS: readonly LineForm[] = [
  form('molly-brown', String.raw`${ISO_TIME}${TAB}${ADDRESS}${TAB}\d\d?(?:${TAB}(.*))?$`, 'time', 'address', 'target'),
  form(
    'gophernicus',
    String.raw`${ADDRESS} (\S+) - \[${WEB_TIME}\] "GET (.*) HTTP/1\.0" \d{3} `,
    'address',
    'host',
    'time',
    'target',
  ),
  form('gophernicus-syslog', `request for "(.*)" from ${ADDRESS}$`, 'target', 'address'),
  form(
    'gophernicus-syslog',
    String.raw`error "[^"]*" for request "(.*)" from ${ADDRESS}(?: \([^"]*\))?$`,
    'target',
    'address',
  ),
  form(
    'agate',
    String.raw`(?:\[(?:${ISO_TIME} )?[A-Z]+ +agate\] )?(?:\S+:\d+|unix:\S*) (?:-|${ADDRESS}) "((?:[^"\\]|\\.)*)"`,
    'time',
    'address',
    'target',
  ),
  // gmid's styles: legacy, combined, common and condensed.
  form('gmid', String.raw`${ADDRESS}:\d+ GET (.*?) \d\d(?: |$)`, 'address', 'target'),
  form('gmid', String.raw`${ADDRESS} - \S+ \[${WEB_TIME}\] "(.*)" \d\d 0 `, 'address', 'time', 'target'),
  form('gmid', String.raw`\S* ${ADDRESS} - \S+ ${WEB_TIME} "(.*)" \d\d 0$`, 'address', 'time', 'target'),
  form('gmid', String.raw`${ISO_TIME} ${ADDRESS} \S+ \S* (.*?) 0 0 \d\d(?: |$)`, 'time', 'address', 'target'),
];

/** A time, the computer's name, in BusyBox a facility and a level, and the program's name with its process id. */
const SYSLOG_PREFIX = new RegExp(String.raw`^(?:${ISO_TIME}|(\w{3} [ \d]\d [\d:.]{8,15})) \S+ (?:\w+\.\w+ )?[^\s:]+: `);
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** Reads the lines of one log, each in whichever format it has. */
export class AccessLogParser {
  readonly #writtenAt: number;
  /** Gophernicus names no host in an error, so that of the request before stands in. */
  #gopherTarget = 'gopher://localhost/';
  /** Reading a date costs more than the rest of a line, so the latest time and its minute are kept. */
  #latest = { text: '', time: null as number | null };
  #minute = { text: '', time: null as number | null };

  /** Syslog's old form has no year. It is taken to be the latest that puts a line before `writtenAt`. */
  constructor(writtenAt: number) {
    this.#writtenAt = writtenAt;
  }

  /** Null if the line is no request. */
  parse(line: ByteString): LoggedRequest | null {
    const prefix = SYSLOG_PREFIX.exec(line);
    return prefix ? this.#parseMessage(line.slice(prefix[0].length), prefix[1] ?? prefix[2]) : this.#parseMessage(line);
  }

  #parseMessage(message: ByteString, syslogTime?: string): LoggedRequest | null {
    for (const { format, pattern, groups } of FORMS) {
      const match = pattern.exec(message);
      if (!match) continue;
      const field = (group?: number): string | undefined => (group ? match[group] : undefined);
      const address = field(groups.address) ?? null;
      const written = field(groups.time) ?? syslogTime;
      const time = written === undefined ? null : this.#timeOf(written);
      if ((written !== undefined && time === null) || (address !== null && !isIP(address))) return null;
      return { format, time, address, target: this.#asUrl(format, field(groups.target) ?? '', field(groups.host)) };
    }
    return null;
  }

  #asUrl(format: LogFormat, target: ByteString, host?: string): ByteString {
    if (format === 'agate') return withoutRustEscapes(target);
    if (format === 'gophernicus') return `gopher://${host}/${target}`;
    if (format !== 'gophernicus-syslog') return target;
    if (!target.startsWith('gopher')) return `${this.#gopherTarget.split('/', 3).join('/')}/0${target}`;
    this.#gopherTarget = target;
    return target;
  }

  #timeOf(written: string): number | null {
    if (written !== this.#latest.text) this.#latest = { text: written, time: this.#readTime(written) };
    return this.#latest.time;
  }

  #readTime(written: string): number | null {
    const seconds = /:(\d\d(?:\.\d+)?)(?=$|[Z+-]| [+-])/.exec(written);
    if (!seconds) return null;
    const text = `${written.slice(0, seconds.index)}${written.slice(seconds.index + seconds[0].length)}`;
    if (text !== this.#minute.text) this.#minute = { text, time: parseMinute(text, this.#writtenAt) };
    return this.#minute.time === null ? null : this.#minute.time + Math.floor(Number(seconds[1]) * 1000);
  }
}

/** The page that a logged request asked for, or null if it named none. */
export function loggedUrl(target: ByteString): SiteUrl | null {
  try {
    // Gophernicus logs the selector as its bytes, with no escapes.
    const [, authority, type = '1', selector = ''] = /^gophers?:\/\/([^/]*)\/(.)(.*)$/s.exec(target) ?? [];
    if (authority !== undefined) return gopherUrl(parseAuthority(authority, 70), type, selector);
    return /^gemini:/i.test(target) ? parseUrl(Buffer.from(target, 'latin1').toString()) : null;
  } catch {
    return null;
  }
}

/** `2026-03-01T12:00Z`, `01/Mar/2026:12:00 +0000`, or syslog's `Mar  1 12:00`, which is in local time. */
function parseMinute(text: string, writtenAt: number): number | null {
  const [, day, name = '', year, rest] = /^(\d\d)\/(\w+)\/(\d+):(.*)/.exec(text) ?? [];
  if (day) return parseIsoTime(`${year}-${String(MONTHS.indexOf(name) + 1).padStart(2, '0')}-${day}T${rest}`);
  const month = MONTHS.indexOf(text.slice(0, 3));
  if (month < 0) return parseIsoTime(text);
  const [date, hours, minutes] = text
    .slice(4)
    .split(/\b[ :]/)
    .map(Number);
  const inYear = (fullYear: number): number => new Date(fullYear, month, date, hours, minutes).getTime();
  const latest = writtenAt + DAY_MS;
  const thisYear = new Date(latest).getFullYear();
  return (inYear(thisYear) <= latest ? inYear(thisYear) : inYear(thisYear - 1)) || null;
}

function withoutRustEscapes(text: string): ByteString {
  if (!text.includes('\\')) return text;
  const unescaped = text.replace(/\\(?:u\{((?:10|[\da-f])?[\da-f]{1,4})\}|(["'\\]))/g, (_, hex, sign) =>
    hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : sign,
  );
  return Buffer.from(unescaped).toString('latin1');
}
