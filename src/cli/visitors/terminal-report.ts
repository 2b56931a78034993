// The report on a log's visitors, for its owner to read.
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { decodeToText } from '../../formats/percent.js';
import { counted, formatCount, formatDuration } from '../../formats/quantities.js';
import { DAY_MS, dayOf } from '../../formats/time.js';
import type { VisitorReport, VisitorSummary } from '../../visitors/report.js';
import { VISITOR_KINDS, type VisitorKind, type VisitorOffence } from '../../visitors/visitor.js';
import { paint } from '../terminal/output.js';
import { table } from '../terminal/table.js';

/** A column's heading, and its cell for a visitor. */
type Column = readonly [string, (visitor: VisitorSummary) => string];

const ROWS = 10;
const CHART = { days: 31, width: 40 };
const MAX_PAGE_CHARS = 68;

const KINDS: Readonly<Record<VisitorKind, readonly [one: string, all: string]>> = {
  crawler: ['crawler', 'Crawlers'],
  'feed-reader': ['feed reader', 'Feed readers'],
  'other-robot': ['robot', 'Other robots'],
  unknown: ['person?', 'People, and robots that pass for them'],
};

const OFFENCES: Readonly<Record<VisitorOffence, string>> = {
  'too-fast': 'too fast',
  'machine-only-views': 'asked for --bot-paths',
  'breaking-robots': 'broke robots.txt',
  'ignoring-ban': 'kept going',
  'walking-site': 'walked the site',
  'ignoring-robots': 'read barred pages',
};
const SLOW_OFFENCES: readonly VisitorOffence[] = ['walking-site', 'ignoring-robots'];

const ADDRESS: Column = ['Address', ({ address, range }) => range ?? address];
const KIND: Column = ['Kind', ({ kind }) => KINDS[kind][0]];
const REQUESTS: Column = ['Requests', ({ requests }) => formatCount(requests)];
const PAGES: Column = ['Pages', (visitor) => `${visitor.pages_is_estimate ? '~' : ''}${formatCount(visitor.pages)}`];
const LAST_SEEN: Column = ['Last seen', ({ last_seen }) => (last_seen ? dayOf(last_seen) : '')];

export function describeVisitors(report: VisitorReport, hasRobots: boolean): string {
  if (report.requests === 0) return 'The log has no requests.';
  const byAddress = [kindsOf(report), bannedIn(report), ...robotsFindings(report, hasRobots), ...busiestIn(report)];
  const sections = [
    headlineOf(report),
    ...(report.visitors.length > 0 ? byAddress : []),
    pagesOf(report),
    chartOf(report),
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** What the log cannot show, or may show wrongly. */
export function warningsAbout(report: VisitorReport): string[] {
  const { formats, requests, without_address, without_time, unread_lines: unread } = report;
  const isGemini = formats.some((format) => !format.startsWith('gophernicus'));
  const hasPathOffence = report.visitors.some(
    ({ offences }) => offences.includes('breaking-robots') || offences.includes('machine-only-views'),
  );
  const own = report.visitors.filter(isOwnComputer);
  const ownRequests = own.reduce((sum, visitor) => sum + visitor.requests, 0);
  return [
    unread.first &&
      `${counted(unread.count, 'line')} could not be read as a request, starting at line ${unread.first.line} of ${cleanLine(unread.first.file)}.`,
    without_address > 0 &&
      `${counted(without_address, 'request has', 'requests have')} no address, so who sent them is unknown. Agate logs addresses only if you start it with --log-ip.`,
    without_time > 0 &&
      `${counted(without_time, 'request has', 'requests have')} no time, so speed could not be judged. Set "log style combined" in gmid.conf, or read gmid's lines from syslog.`,
    (ownRequests > requests / 2 || own.some(({ offences }) => offences.length > 0)) &&
      `${counted(ownRequests, 'request')} came from this computer's own address, which --offenders never lists. Behind a proxy, Tor or porchlight guard, all visitors are logged under it.`,
    formats.includes('gophernicus') &&
      formats.includes('gophernicus-syslog') &&
      'Gophernicus writes each request to both its own log and syslog. If the two cover the same days, each was counted twice: give only one.',
    isGemini &&
      hasPathOffence &&
      'porchlight guard cannot see paths inside TLS, so on Gemini it bans only for speed. porchlight host applies every rule.',
    report.truncated &&
      'There were too many addresses to hold. The quietest were dropped, and count anew if they came back.',
  ].flatMap((warning) => warning || []);
}

export function isOwnComputer({ address }: VisitorSummary): boolean {
  return address === '127.0.0.1' || address === '::1';
}

function headlineOf({ requests, days, kinds, without_address }: VisitorReport): string {
  const addresses = Object.values(kinds).reduce((sum, share) => sum + share.addresses, 0);
  const [first, last] = [days[0]?.day, days.at(-1)?.day];
  const period = first ? (first === last ? `, on ${first}` : `, ${first} to ${last}`) : '';
  if (addresses === 0) return `${counted(requests, 'request')}${period}.`;
  const known = requests - without_address;
  const share = percent(known - kinds.unknown.requests, known);
  return `${counted(requests, 'request')} from ${counted(addresses, 'address', 'addresses')}${period}. Robots sent ${share} of them.`;
}

function kindsOf({ kinds, requests: all, without_address }: VisitorReport): string {
  const rows = VISITOR_KINDS.map((kind) => {
    const { requests, addresses } = kinds[kind];
    return [KINDS[kind][1], formatCount(addresses), formatCount(requests), percent(requests, all - without_address)];
  });
  return table(['Who', 'Addresses', 'Requests', 'Share'], rows);
}

function bannedIn({ visitors, refused }: VisitorReport): string {
  const reasons = ({ offences }: VisitorSummary): string[] =>
    offences.filter((offence) => !SLOW_OFFENCES.includes(offence)).map((offence) => OFFENCES[offence]);
  const banned = visitors.filter((visitor) => reasons(visitor).length > 0);
  if (banned.length === 0) return 'The surge guard would have banned nobody.';
  const outcome = refused > 0 ? `, and refused ${counted(refused, 'request')}` : '';
  return listing(`The surge guard would have banned ${addressCount(banned)}${outcome}`, banned, [
    KIND,
    REQUESTS,
    ['Longest ban', ({ longest_ban_seconds: seconds }) => (seconds > 0 ? formatDuration(seconds) : '')],
    ['Why', (visitor) => reasons(visitor).join(', ')],
  ]);
}

function robotsFindings({ visitors }: VisitorReport, hasRobots: boolean): string[] {
  const unasked = visitors.filter(({ offences }) => offences.some((offence) => SLOW_OFFENCES.includes(offence)));
  const crawlers = listing('Crawled without asking for robots.txt', unasked, [
    REQUESTS,
    PAGES,
    ...(hasRobots ? [['Barred', ({ barred_requests }) => formatCount(barred_requests)] satisfies Column] : []),
    LAST_SEEN,
  ]);
  const readers = visitors.filter(({ read_robots }) => read_robots);
  const asked = `${addressCount(readers)} asked for robots.txt`;
  if (!hasRobots) return [crawlers, `${asked}. To see who breaks it, give --robots FILE.`];
  const breakers = readers
    .filter((visitor) => visitor.barred_after_reading_robots > 0)
    .sort((a, b) => b.barred_after_reading_robots - a.barred_after_reading_robots);
  if (breakers.length === 0) return [crawlers, `${asked}, and none then asked for a page that it bars to every robot.`];
  const barred: Column = ['Barred', (visitor) => formatCount(visitor.barred_after_reading_robots)];
  const title = `${asked}, and ${formatCount(breakers.length)} then broke it`;
  return [crawlers, listing(title, breakers, [KIND, REQUESTS, barred, LAST_SEEN])];
}

function busiestIn({ visitors, networks }: VisitorReport): string[] {
  const readsRobots: Column = ['Read robots.txt', ({ read_robots }) => (read_robots ? 'yes' : 'no')];
  const rows = networks
    .slice(0, ROWS / 2)
    .map(({ network, addresses, requests }) => [network, formatCount(addresses), formatCount(requests)]);
  return [
    listing('Busiest addresses', visitors.slice(0, ROWS), [KIND, REQUESTS, PAGES, readsRobots]),
    section('Busiest networks', table(['Network', 'Addresses', 'Requests'], rows)),
  ];
}

function pagesOf({ pages }: VisitorReport): string {
  const top = pages.slice(0, ROWS);
  const rows = top.map(({ url, requests }) => [
    formatCount(requests),
    shorten(cleanLine(decodeToText(url)), MAX_PAGE_CHARS),
  ]);
  return top.length > 0 ? section('Pages hit most', table(['Requests', 'Page'], rows)) : '';
}

function chartOf({ days }: VisitorReport): string {
  const [first, last] = [days[0], days.at(-1)].map((day) => Date.parse(day?.day ?? ''));
  if (!first || !last) return '';
  const span = (last - first) / DAY_MS + 1;
  const shown = Array.from({ length: Math.min(span, CHART.days) }, (_, back) => {
    const day = dayOf(last - back * DAY_MS);
    return days.findLast((each) => each.day === day) ?? { day, requests: 0, refused: 0 };
  }).reverse();
  const most = Math.max(...shown.map(({ requests }) => requests));
  const rows = shown.map(({ day, requests, refused }) => {
    const whole = Math.ceil((CHART.width * requests) / most);
    const light = Math.round((CHART.width * refused) / most);
    return `${day}  ${formatCount(requests).padStart(formatCount(most).length)}  ${'█'.repeat(whole - light)}${'░'.repeat(light)}`.trimEnd();
  });
  const legend = shown.some(({ refused }) => refused > 0) ? '; ░ is what the guard would have refused' : '';
  return section(
    `Requests by day${span > CHART.days ? `, the last ${CHART.days}` : ''} (UTC${legend})`,
    rows.join('\n'),
  );
}

function listing(title: string, visitors: readonly VisitorSummary[], columns: readonly Column[]): string {
  if (visitors.length === 0) return '';
  const all = [ADDRESS, ...columns];
  const rows = visitors.slice(0, ROWS).map((visitor) => all.map(([, cellOf]) => cellOf(visitor)));
  const more = visitors.length > ROWS ? `\nand ${formatCount(visitors.length - ROWS)} more, which --json lists` : '';
  const headings = all.map(([heading]) => heading);
  return section(title, table(headings, rows) + more);
}

function section(title: string, body: string): string {
  return `${paint('bold', title)}\n${body.replace(/^/gm, '  ')}`;
}

function addressCount(visitors: readonly VisitorSummary[]): string {
  return counted(visitors.length, 'address', 'addresses');
}

/** Rounding never makes a few into none, or most into all. */
function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  if (share > 0 && share < 1) return '<1%';
  return share > 99 && share < 100 ? '>99%' : `${Math.round(share)}%`;
}
