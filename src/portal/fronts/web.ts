import { isIP } from 'node:net';
import { geminiUrl } from '../../formats/gemini-url.js';
import { normaliseHost } from '../../formats/host.js';
import { decodeToText } from '../../formats/percent.js';
import type { HttpAnswer, HttpRequest, HttpService } from '../../serve/http-listener.js';
import { refusalPage } from '../pages/failure.js';
import { type ClientContext, type Rendered, render } from '../render/render.js';
import { CONTENT_SECURITY_POLICY, isIndexable, type Mirrors } from '../render/web-page.js';
import type { Router } from '../router.js';
import { asksForInput, isJobRoute, type Route, referenceTo, routeAt } from '../routes.js';
import type { SignalReader } from './request-signals.js';

const STATUSES = { 'bad-request': 400, barred: 403, 'not-found': 404, 'too-soon': 429, unavailable: 503 };
const SHOWN_IN_PLACE = /^(text\/plain|image\/(png|jpeg|gif|webp))$/;

const HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // What an owner withdraws must not live on in a cache.
  'Cache-Control': 'private, no-cache',
};

export function webFront(
  router: Router,
  judge: SignalReader,
  hostnames: readonly string[],
  mirrors: Mirrors,
): HttpService {
  const view: ClientContext = { medium: 'web', mirrors };

  function refuse(status: number, message: string): HttpAnswer {
    const page = refusalPage(status === 429 ? 'too-soon' : status >= 500 ? 'unavailable' : 'bad-request', message);
    return { ...answerWith(render(page, null, view), null), status };
  }

  async function answer(request: HttpRequest, visitor: string | null): Promise<HttpAnswer> {
    if (!isOurHost(request, hostnames)) return refuse(421, 'This portal does not answer to that host name.');
    const place = routeOf(request);
    if (request.method === 'GET' || request.method === 'HEAD') {
      return answerWith(await router.show(place, view, visitor), place);
    }
    if (request.method !== 'POST' || !place || !isJobRoute(place.route)) {
      const refusal = refuse(405, 'That page does not take this kind of request.');
      const allow = place && isJobRoute(place.route) ? 'GET, HEAD, POST' : 'GET, HEAD';
      return { ...refusal, headers: { ...refusal.headers, Allow: allow } };
    }
    if (isCrossSite(request)) return refuse(403, "A job can be started only from the portal's own form.");
    if (asksForInput(place)) return refuse(400, 'Give a URL.');
    const started = await router.startJob(place.route, place, view, visitor);
    if (!('route' in started)) return answerWith(started, place);
    return { status: 303, headers: { ...HEADERS, Location: referenceTo(started, 'web') }, body: '' };
  }

  return {
    answer,
    refuse,
    signalsOf(request) {
      // Cut short, since a Gemini URL, in which form the rules are matched, has a limit.
      const [path = '', query = null] = request.target.slice(0, 300).split('?', 2);
      const url = geminiUrl({ host: 'web', port: 1 }, path.replace(/[^!-~]/g, '_'), query?.replace(/[^!-~]/g, '_'));
      return judge(url, routeOf(request), request.headers['sec-fetch-user'] === '?1' || query === null);
    },
  };
}

function routeOf({ target, body }: HttpRequest): Route | null {
  const [, path = '', query] = /^(?:https?:\/\/[^/?]*)?([^?]*)(?:\?(.*))?$/s.exec(target) ?? [];
  return routeAt(decodeToText(path), new URLSearchParams(body).get('q') ?? new URLSearchParams(query).get('q'));
}

function answerWith({ body, mediaType, failure, refreshSeconds }: Rendered, place: Route | null): HttpAnswer {
  const type = mediaType ?? 'text/html';
  const headers = {
    ...HEADERS,
    'Content-Type': type.startsWith('text/') ? `${type}; charset=utf-8` : type,
    ...(mediaType && !SHOWN_IN_PLACE.test(mediaType) && { 'Content-Disposition': 'attachment' }),
    ...(!isIndexable(place) && { 'X-Robots-Tag': 'noindex, nofollow, noarchive' }),
    ...(failure?.waitSeconds && { 'Retry-After': String(failure.waitSeconds) }),
    ...(refreshSeconds && { Refresh: String(refreshSeconds) }),
  };
  return { status: failure ? STATUSES[failure.status] : 200, headers, body };
}

/** A page elsewhere could otherwise point its own name at a portal on loopback, and read it. */
function isOurHost({ headers }: HttpRequest, hostnames: readonly string[]): boolean {
  const host = normaliseHost((headers.host ?? 'localhost').replace(/:\d*$/, '')) ?? '';
  return host === 'localhost' || isIP(host) !== 0 || hostnames.includes(host);
}

/** Browsers say where a form was. Other clients say nothing, and act for nobody but themselves. */
function isCrossSite({ headers }: HttpRequest): boolean {
  const site = headers['sec-fetch-site'];
  if (site) return site !== 'same-origin' && site !== 'none';
  return headers.origin !== undefined && headers.origin.replace(/^https?:\/\//, '') !== headers.host;
}
