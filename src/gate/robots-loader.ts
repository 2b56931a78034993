import { hasCode, PorchlightError } from '../errors/error.js';
import { decodeText } from '../formats/charset.js';
import { statusClass } from '../formats/gemini-header.js';
import { geminiUrl } from '../formats/gemini-url.js';
import { errorLineOf } from '../formats/gopher-menu.js';
import { soundsTemporary } from '../formats/gopher-trouble.js';
import { gopherUrl } from '../formats/gopher-url.js';
import { parseMediaType } from '../formats/media-type.js';
import { decodeToBytes } from '../formats/percent.js';
import { followLink } from '../formats/resolve-link.js';
import { parseRobots } from '../formats/robots.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { KeyPair } from '../wire/tls-client.js';
import { type FolderRules, refusalOf } from './consent.js';
import { type CourierParts, deliver, type Fetched } from './courier.js';
import { slowDown } from './deadline.js';
import type { Visit } from './visit.js';

/** What a site or a user's folder answered when asked for its robots.txt. A missing file has no groups. */
export interface RobotsFile extends FolderRules {
  /** Where it was asked for. `reply.url` differs after a redirect. */
  readonly url: SiteUrl;
  /** Decoded; empty where there is no file. */
  readonly text: string;
  readonly reply: Fetched;
  /** How many requests it took. */
  readonly requests: number;
}

export const MAX_REDIRECTS = 5;
const MAX_ROBOTS_BYTES = 512_000;

/** Asks the site of `page` for the robots.txt of `folder`. An identity goes with the first request only. */
export async function loadRobots(
  parts: CourierParts,
  page: SiteUrl,
  folder: string,
  visit: Visit,
  identity: KeyPair | null,
): Promise<RobotsFile> {
  try {
    if (page.scheme === 'gemini')
      return await fromCapsule(parts, geminiUrl(page, `${folder}robots.txt`), folder, visit, { identity });
    return await fromHole(parts, page, folder, visit);
  } catch (error) {
    const isUnreadable = hasCode(error, 'FETCH_ERROR', 'TLS_ERROR', 'PROTOCOL_ERROR', 'INVALID_STATUS');
    throw isUnreadable ? unavailable(error.message, { cause: error }) : error;
  }
}

async function fromHole(parts: CourierParts, page: SiteUrl, folder: string, visit: Visit): Promise<RobotsFile> {
  const selector = `${decodeToBytes(folder)}robots.txt`;
  const read = async (asked: string, requests: number): Promise<RobotsFile> => {
    const url = gopherUrl(page, '0', asked);
    const file = fileFrom(url, folder, await ask(parts, url, visit), requests);
    if (soundsTemporary(errorLineOf(file.reply.body) ?? '')) throw unavailable('The server says that it is busy.');
    // A missing file comes back as an error line, a menu, prose or nothing.
    return file.groups.length > 0 ? file : { ...file, text: '' };
  };
  if (folder !== '/') return read(page.path.startsWith('/') ? selector : selector.slice(1), 1);
  const first = await read(selector.slice(1), 1);
  return first.groups.length > 0 ? first : read(selector, 2);
}

async function fromCapsule(
  parts: CourierParts,
  url: SiteUrl,
  folder: string,
  visit: Visit,
  { mayLeave = true, identity = null }: { mayLeave?: boolean; identity?: KeyPair | null },
): Promise<RobotsFile> {
  let at = url;
  for (let requests = 1; requests <= MAX_REDIRECTS + 1; requests++) {
    const reply = await ask(parts, at, visit, at === url ? identity : null);
    const { status = 0, meta = '' } = reply.header ?? {};
    if (status === 44)
      throw slowDown(reply.heldForMs, 'The server answered the request for robots.txt with "slow down".');
    if (statusClass(status) === 'temporary')
      throw unavailable(`The server answered with status ${status}.`, { status });
    if (statusClass(status) !== 'redirect') return fileFrom(url, folder, reply, requests);

    const next = followLink(at, meta);
    if (!next || next.href === at.href) break;
    const isAnotherSitesPage = originOf(next) !== originOf(url) && next.path !== '/robots.txt';
    if (isAnotherSitesPage && !(mayLeave && (await isOpenTo(visit, next, parts)))) break;
    at = next;
  }
  throw unavailable('Its redirects lead nowhere that can be read.');
}

/** A redirect must not become a way to fetch a page that another site has barred. */
async function isOpenTo(visit: Visit, page: SiteUrl, parts: CourierParts): Promise<boolean> {
  if (page.scheme !== 'gemini') return false;
  const theirs = await fromCapsule(parts, geminiUrl(page, '/robots.txt'), '/', visit, { mayLeave: false });
  return refusalOf([theirs], page, visit.roles) === null;
}

function ask(parts: CourierParts, url: SiteUrl, visit: Visit, identity: KeyPair | null = null): Promise<Fetched> {
  return deliver(parts, url, visit, { maxBytes: MAX_ROBOTS_BYTES, identity }, { delays: [], opensTheWay: true });
}

function fileFrom(url: SiteUrl, folder: string, reply: Fetched, requests: number): RobotsFile {
  const { header, body, incomplete } = reply;
  if (header && statusClass(header.status) !== 'success') return { url, folder, text: '', groups: [], reply, requests };
  const { text } = decodeText(body, { declared: header && parseMediaType(header.meta)?.charset });
  const endsInDot = !header && /\n\.\r?\n$/.test(text.slice(-4));
  if ((incomplete === 'time' || incomplete === 'disconnect') && !endsInDot) throw unavailable('It stopped part-way.');
  return { url, folder, text, groups: parseRobots(text), reply, requests };
}

function unavailable(why: string, { status, cause }: { status?: number; cause?: unknown } = {}): PorchlightError {
  const message = `robots.txt could not be read, so the owner's wishes are unknown. ${why}`;
  return new PorchlightError('ROBOTS_UNAVAILABLE', message, {
    details: { temporary: true, ...(status && { status }) },
    cause,
  });
}
