import { setMaxListeners } from 'node:events';
import { ERRORS } from '../errors/codes.js';
import { PorchlightError } from '../errors/error.js';
import { itemKind } from '../formats/gopher-types.js';
import { decodeToBytes, decodeToText } from '../formats/percent.js';
import { userFolderOf } from '../formats/site.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { Settings } from '../settings/settings.js';
import { checkDestination } from './address-guard.js';
import { type ConsentOptions, crawlDelayOf, type Refusal, refusalOf } from './consent.js';
import { Deadline } from './deadline.js';
import { resolveHost } from './resolve-host.js';
import { RobotsCache } from './robots-cache.js';
import { type GateParts, type SendOptions, send } from './send.js';
import {
  type Fetched,
  isLiveReader,
  type RobotsFile,
  type RobotsListener,
  type Visit,
  type VisitOptions,
} from './visit.js';

/** The one way out. Every request of every command passes the address guard, consent, pacing and a deadline here. */
export class Gate {
  /** Is given each robots.txt as it arrives, before any page is judged by it. */
  onRobotsRead: RobotsListener | undefined;
  /** What is known of robots.txt here, with no request. */
  readonly knownRobots: Pick<RobotsCache, 'lastReadFor' | 'underUnseenRules' | 'files'>;
  readonly #parts: GateParts;
  readonly #robots: RobotsCache;

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#robots = new RobotsCache(parts);
    this.knownRobots = this.#robots;
  }

  /** Starts the clock on one fetch. */
  begin({ scheme }: SiteUrl, options: VisitOptions): Visit {
    const { roles, signal, timeoutSeconds, queueSeconds = 0, onRequest, onRobotsRead = this.onRobotsRead } = options;
    const { clock, settings } = this.#parts;
    // Many visits may share one signal, which Node would report as a leak.
    if (signal) setMaxListeners(0, signal);
    const deadline = new Deadline(clock, timeoutSeconds ?? settings[scheme].timeoutSeconds, queueSeconds);
    return { roles, signal, onRequest, onRobotsRead, deadline, routes: new Map(), robots: new Map() };
  }

  /** Makes one request, if it may be made. Redirects are not followed, and a status of failure is a reply like any other. */
  async fetch(url: SiteUrl, visit: Visit, options: SendOptions = {}): Promise<Fetched> {
    const files = await this.permit(url, visit);
    if (!isLiveReader(visit)) this.#robots.countPage(url, files);
    const delays = files.map((file) => ({
      lane: originOf(url) + file.folder,
      seconds: crawlDelayOf(file, url.scheme, visit.roles, this.#consentOptions(url, visit)),
    }));
    return send(this.#parts, url, visit, options, { delays, isRobotsRequest: false });
  }

  /** Throws unless the visit may read the URL. Gives the robots.txt files that were consulted. */
  async permit(url: SiteUrl, visit: Visit): Promise<RobotsFile[]> {
    const { settings } = this.#parts;
    checkRequest(url, settings);
    checkDestination(url, settings[url.scheme]);
    if (isLiveReader(visit) && !settings[url.scheme].respectRobotsTxt) return [];
    const files = await this.robotsFor(url, visit);
    const refusal = refusalOf(files, url, visit.roles, this.#consentOptions(url, visit));
    if (!refusal) return files;
    throw blockedByRobots(refusal, refusalOf(files, url, visit.roles, { honourAiAgents: false }) === null);
  }

  /**
   * The site's robots.txt, and that of the user's folder that the URL is in, unless the site's own bars the visit
   * from the URL. `fresh` reads them again now.
   */
  async robotsFor(url: SiteUrl, visit: Visit, { fresh = false } = {}): Promise<RobotsFile[]> {
    const root = await this.#robots.fileFor(url, '/', visit, fresh);
    const folder = userFolderOf(url);
    if (!folder || refusalOf([root], url, visit.roles, this.#consentOptions(url, visit))) return [root];
    return [root, await this.#robots.fileFor(url, folder, visit, fresh)];
  }

  /** The address at which a request for the URL would be paced. Nothing is sent to it. */
  async addressOf(url: SiteUrl, options: VisitOptions): Promise<string> {
    const { settings, resolver } = this.#parts;
    const { addresses } = await resolveHost(url, this.begin(url, options), settings, resolver);
    return addresses.toSorted()[0] ?? url.host;
  }

  #consentOptions({ scheme }: SiteUrl, visit: Visit): ConsentOptions {
    return { honourAiAgents: this.#parts.settings[scheme].robotsHonorAiTokens || !isLiveReader(visit) };
  }
}

export function blockedByRobots({ folder, line }: Refusal, isOnlyForAi = false): PorchlightError {
  const file = folder === '/' ? "the site's robots.txt" : "the robots.txt in this user's folder";
  const message = `Line ${line} of ${file} asks ${isOnlyForAi ? 'AI' : 'this kind of visitor'} to stay out of that page.`;
  const why = 'Porchlight cannot tell a person from an assistant at a shell, so it obeys that rule in a terminal too.';
  const nextStep = isOnlyForAi ? `${why} ${ERRORS.BLOCKED_BY_ROBOTS.nextStep}` : undefined;
  return new PorchlightError('BLOCKED_BY_ROBOTS', message, { nextStep });
}

function checkRequest(url: SiteUrl, { gopher }: Settings): void {
  if (url.scheme !== 'gopher') return;
  if (itemKind(url.type) === 'interactive') throw new PorchlightError('NOT_FETCHABLE');
  if (decodeToBytes(url.path).length > gopher.maxSelectorLength) {
    const nextStep = 'Check the URL. The operator can raise GOPHER_MAX_SELECTOR_LENGTH.';
    const message = `The selector is longer than ${gopher.maxSelectorLength} bytes.`;
    throw new PorchlightError('INVALID_REQUEST', message, { nextStep });
  }
  if (url.query !== null && [...decodeToText(url.query)].length > gopher.maxSearchLength) {
    const message = `The search is longer than ${gopher.maxSearchLength} characters.`;
    throw new PorchlightError('INVALID_REQUEST', message, { nextStep: 'Search for fewer words.' });
  }
}
