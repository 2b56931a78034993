import { isAscii, isUtf8 } from 'node:buffer';
import { hasKind, PorchlightError } from '../errors/error.js';
import { isActionLink } from '../formats/action-link.js';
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
import type { Reply } from '../page/reply.js';
import type { KeyPair } from '../wire/tls-client.js';
import { refusalOf, ruleFoldersOf } from './consent.js';
import { slowDown } from './deadline.js';
import { MAX_REDIRECTS } from './redirects.js';
import { type GateParts, send } from './send.js';
import type { Fetched, RobotsFile, Visit } from './visit.js';

export const MAX_ROBOTS_BYTES = 512_000;

/** Asks the site of `page` for the robots.txt of `folder`. An identity goes with the first request only. */
export async function loadRobots(
  parts: GateParts,
  page: SiteUrl,
  folder: string,
  visit: Visit,
  identity: KeyPair | null,
): Promise<RobotsFile> {
  try {
    const file = await (page.scheme === 'gemini'
      ? fromCapsule(parts, geminiUrl(page, `${folder}robots.txt`), folder, visit, { identity })
      : fromHole(parts, page, folder, visit));
    await visit.onRobotsRead?.(file);
    return file;
  } catch (error) {
    const isUnreadable = hasKind(error, 'connection', 'malformed');
    throw isUnreadable ? unavailable(error.message, { cause: error }) : error;
  }
}

async function fromHole(parts: GateParts, page: SiteUrl, folder: string, visit: Visit): Promise<RobotsFile> {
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
  parts: GateParts,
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
    if (!next || next.href === at.href || isActionLink(next)) break;
    const folders = foldersToAsk(url, folder, next);
    if (folders.length > 0 && !(mayLeave && (await isOpenTo(visit, next, folders, parts)))) break;
    at = next;
  }
  throw unavailable('Its redirects lead nowhere that can be read.');
}

/** The folders whose rules must allow a redirect's target. The file that is being looked for cannot be among them. */
function foldersToAsk(asked: SiteUrl, folder: string, target: SiteUrl): string[] {
  const folders = ruleFoldersOf(target);
  const isOwnSite = originOf(target) === originOf(asked);
  const isTheirFile = (each: string): boolean => target.path === `${each}robots.txt` && target.query === null;
  return folders.filter((each) => !(isOwnSite && each === folder) && !isTheirFile(each));
}

/** A redirect must not become a way to fetch a page that its site or its user has barred. */
async function isOpenTo(visit: Visit, page: SiteUrl, folders: readonly string[], parts: GateParts): Promise<boolean> {
  if (page.scheme !== 'gemini') return false;
  for (const folder of folders) {
    let theirs = visit.robots.get(originOf(page) + folder);
    if (!theirs) {
      theirs = await fromCapsule(parts, geminiUrl(page, `${folder}robots.txt`), folder, visit, { mayLeave: false });
      await visit.onRobotsRead?.(theirs);
    }
    if (refusalOf([theirs], page, visit.roles)) return false;
  }
  return true;
}

function ask(parts: GateParts, url: SiteUrl, visit: Visit, identity: KeyPair | null = null): Promise<Fetched> {
  return send(parts, url, visit, { maxBytes: MAX_ROBOTS_BYTES, identity }, { delays: [], isRobotsRequest: true });
}

function fileFrom(url: SiteUrl, folder: string, reply: Fetched, requests: number): RobotsFile {
  const { header, incomplete } = reply;
  if (header && statusClass(header.status) !== 'success') return { url, folder, text: '', groups: [], reply, requests };
  const text = robotsTextOf(reply);
  if ((incomplete === 'time' || incomplete === 'disconnect') && !isClosedByDot(header, text))
    throw unavailable('It stopped part-way.');
  return { url, folder, text, groups: parseRobots(text), reply, requests };
}

/** A wrong charset label must not lose a no, so it yields to bytes that are plainly UTF-8, and to a reading with rules. */
export function robotsTextOf({ header, body }: Pick<Reply, 'header' | 'body'>): string {
  const bytes = body.subarray(0, MAX_ROBOTS_BYTES);
  const declared = header && parseMediaType(header.meta)?.charset;
  const [labelled, unlabelled] = [decodeText(bytes, { declared }).text, decodeText(bytes).text];
  if (labelled === unlabelled || parseRobots(unlabelled).length === 0) return labelled;
  return (isUtf8(bytes) && !isAscii(bytes)) || parseRobots(labelled).length === 0 ? unlabelled : labelled;
}

/** Gopher's closing dot proves a robots.txt whole, however the connection ended. */
export function isClosedByDot(header: Fetched['header'], text: string): boolean {
  return !header && /\n\.\r?\n$/.test(text.slice(-4));
}

function unavailable(why: string, { status, cause }: { status?: number; cause?: unknown } = {}): PorchlightError {
  const message = `robots.txt could not be read, so the owner's wishes are unknown. ${why}`;
  return new PorchlightError('ROBOTS_UNAVAILABLE', message, {
    details: { temporary: true, ...(status && { status }) },
    cause,
  });
}
