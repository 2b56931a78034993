// Plays a server's log through the surge guard, on the log's own clock, and counts who asked for what.
import { crc32 } from 'node:zlib';
import { PorchlightError } from '../errors/error.js';
import { type LogFormat, type LoggedRequest, loggedUrl } from '../formats/access-log.js';
import type { RobotsGroup } from '../formats/robots.js';
import { DAY_MS, dayOf, formatTime } from '../formats/time.js';
import { type SiteUrl, withQuery } from '../formats/url.js';
import { AddressList, networkOf, parseAddress, rangeAround } from '../serve/addresses.js';
import { signalReader } from '../serve/request-signals.js';
import { type RateLimit, type RequestSignals, SURGE_LIMITS } from '../serve/surge-guard.js';
import { DistinctCount, detached, TopTable } from './counting.js';
import { type LogSource, readLogs, type UnreadLines } from './read-logs.js';
import type { DaySummary, NetworkSummary, PageSummary, Share, VisitorReport, VisitorSummary } from './report.js';
import { type RequestedPage, VISITOR_KINDS, Visitor, type VisitorKind } from './visitor.js';

export interface ReplayOptions {
  readonly limit?: RateLimit;
  readonly botPaths?: readonly string[];
  /** Addresses and ranges that are counted, but charged with no offence. */
  readonly exempt?: readonly string[];
  readonly robots?: readonly RobotsGroup[];
  readonly now: number;
  readonly signal?: AbortSignal;
}

/** One spelling of a URL, judged once. */
interface Page extends RequestedPage, Pick<RequestSignals, 'machineOnly' | 'breaksRobots'> {
  readonly url: string;
  requests: number;
}

const HELD = { visitors: 30_000, networks: 20_000, pages: 20_000, spellings: 20_000 };
const LISTED = 100;
/** The most that Gemini allows. A longer selector is cut, so that none takes much memory. */
const MAX_TARGET_BYTES = 1024;
const FEED_PATH = /\.(atom|rss|xml)$|\/(atom|rss|feed|twtxt)(\.\w+|\/)?$/i;

/** Makes no request and writes nothing. Throws INVALID_REQUEST if there are lines, and none is a request. */
export async function replayLogs(sources: readonly LogSource[], options: ReplayOptions): Promise<VisitorReport> {
  const replay = new Replay(options);
  const report = replay.finish(await readLogs(sources, options, (request) => replay.add(request)));
  const { first } = report.unread_lines;
  if (report.requests > 0 || !first) return report;
  throw new PorchlightError('INVALID_REQUEST', 'No line is a request to molly-brown, Gophernicus, Agate or gmid.', {
    nextStep: 'Name the access log, not the error log. If it is packed with anything but gzip, unpack it into a pipe.',
    location: first.file,
  });
}

class Replay {
  readonly #limit: RateLimit;
  readonly #exempt: AddressList;
  readonly #signalsOf: (url: SiteUrl) => RequestSignals;

  // Parsing a URL or an IPv6 address costs more than all the rest of a line.
  readonly #pageByTarget = new TopTable<Page | null>(
    HELD.spellings,
    (page) => page?.requests ?? 0,
    (page) => this.#countPage(page),
  );
  readonly #networkByAddress = new TopTable<string>(HELD.spellings, () => 0);

  readonly #visitors = new TopTable(HELD.visitors, importanceOf, (visitor) => this.#countVisitor(visitor));
  readonly #networks = new TopTable<NetworkSummary>(HELD.networks, ({ requests }) => requests);
  readonly #pages = new TopTable<PageSummary>(HELD.pages, ({ requests }) => requests);
  readonly #sitePages = new DistinctCount();
  readonly #days = new Map<number, DaySummary>();
  readonly #formats = new Set<LogFormat>();
  readonly #totals = { requests: 0, refused: 0, without_address: 0, without_time: 0 };
  readonly #kinds = Object.fromEntries(VISITOR_KINDS.map((kind) => [kind, { requests: 0, addresses: 0 }])) as Record<
    VisitorKind,
    Share
  >;

  constructor({ limit = SURGE_LIMITS.rate, botPaths, exempt, robots = [] }: ReplayOptions) {
    this.#limit = limit;
    this.#exempt = new AddressList(exempt);
    this.#signalsOf = signalReader(() => robots, botPaths);
  }

  add({ format, time, address, target }: LoggedRequest): void {
    const page = this.#pageByTarget.rowFor(target.slice(0, MAX_TARGET_BYTES), this.#judgePage);
    const visitor = address === null ? null : this.#visitorAt(address);
    visitor?.note(time, page);
    const isRefused = visitor !== null && !visitor.isExempt && visitor.askGuard(time, page ?? {}, this.#limit);

    this.#formats.add(format);
    this.#totals.requests++;
    if (isRefused) this.#totals.refused++;
    if (!visitor) this.#totals.without_address++;
    if (page) page.requests++;
    if (time === null) this.#totals.without_time++;
    else this.#countOnDay(time, isRefused);
  }

  finish(unread: UnreadLines): VisitorReport {
    for (const page of this.#pageByTarget.ranked()) this.#countPage(page);
    const visitors = this.#visitors.ranked();
    for (const visitor of visitors) this.#countVisitor(visitor);
    return {
      formats: [...this.#formats],
      ...this.#totals,
      unread_lines: unread,
      truncated: this.#visitors.hasDropped,
      kinds: this.#kinds,
      visitors: visitors.sort((a, b) => b.requests - a.requests).map((visitor) => this.#summarise(visitor)),
      networks: this.#networks.ranked().slice(0, LISTED),
      pages: this.#pages.ranked().slice(0, LISTED),
      days: [...this.#days].sort(([a], [b]) => a - b).map(([, day]) => day),
    };
  }

  #visitorAt(address: string): Visitor {
    const network = address.includes(':') ? this.#networkByAddress.rowFor(address, networkOf) : address;
    const visitor = this.#visitors.rowFor(
      network,
      (name) => new Visitor(address === name ? name : detached(address), this.#exempt.has(address)),
    );
    if (address !== visitor.address) {
      visitor.usesSeveralAddresses = true;
      // To block the /64 would block every address in it.
      visitor.isExempt ||= this.#exempt.has(address);
    }
    return visitor;
  }

  readonly #judgePage = (target: string): Page | null => {
    const url = loggedUrl(target);
    if (!url) return null;
    // A Gopher client sends no item type, so the guard takes every request as one for a menu.
    const asGuarded = url.scheme === 'gopher' ? { ...url, type: '1' } : url;
    const { readsRobots = false, machineOnly, breaksRobots } = this.#signalsOf(asGuarded);
    const isBarred = breaksRobots?.() ?? false;
    // 30 bits, so that V8 holds it as a small integer.
    const hash = crc32(url.href) >>> 2;
    if (!readsRobots) this.#sitePages.add(hash);
    return {
      url: (url.query === null ? url : withQuery(url, null)).href,
      requests: 0,
      hash,
      isFeed: FEED_PATH.test(url.path),
      isTyped: url.query !== null && !url.query.includes('='),
      isBarred,
      readsRobots,
      machineOnly,
      breaksRobots: isBarred ? breaksRobotsAlways : undefined,
    };
  };

  #countPage(page: Page | null): void {
    if (page) this.#pages.rowFor(page.url, (url) => ({ url, requests: 0 })).requests += page.requests;
  }

  #countOnDay(time: number, isRefused: boolean): void {
    const number = Math.floor(time / DAY_MS);
    const day = this.#days.get(number) ?? { day: dayOf(time), requests: 0, refused: 0 };
    if (day.requests++ === 0) this.#days.set(number, day);
    if (isRefused) day.refused++;
  }

  /** Adds a visitor to its kind and its network, when it is dropped or the log ends. */
  #countVisitor(visitor: Visitor): void {
    const { kind } = visitor.judge(this.#sitePages.size);
    const range = rangeAround(visitor.address, 48);
    const network = this.#networks.rowFor(range, (name) => ({ network: name, requests: 0, addresses: 0 }));
    for (const share of [this.#kinds[kind], network]) {
      share.requests += visitor.requests;
      share.addresses++;
    }
  }

  #summarise(visitor: Visitor): VisitorSummary {
    const { requests, pages, firstSeen, lastSeen } = visitor;
    const { kind, walksSite, offences } = visitor.judge(this.#sitePages.size);
    const address = visitor.address.includes(':') ? String(parseAddress(visitor.address)) : visitor.address;
    return {
      address,
      range: address.includes(':') && visitor.usesSeveralAddresses ? rangeAround(address, 64) : undefined,
      kind,
      offences: visitor.isExempt ? [] : offences,
      requests,
      pages: Math.min(pages.size, requests),
      pages_is_estimate: !pages.isExact,
      walks_site: walksSite,
      read_robots: visitor.robotsReads > 0,
      barred_requests: visitor.barredUnasked + visitor.barredKnowingly,
      barred_after_reading_robots: visitor.barredKnowingly,
      longest_ban_seconds: visitor.longestBanMs / 1000,
      refused: visitor.refused,
      first_seen: Number.isFinite(firstSeen) ? formatTime(firstSeen) : null,
      last_seen: Number.isFinite(lastSeen) ? formatTime(lastSeen) : null,
    };
  }
}

/** Shared by all barred pages, so that none of them keeps its parsed URL in memory. */
const breaksRobotsAlways = (): boolean => true;

/** Offenders are the last to be dropped. */
function importanceOf({ guardOffences, requests }: Visitor): number {
  return requests + (guardOffences.length > 0 ? 2 ** 40 : 0);
}
