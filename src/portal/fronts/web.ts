import { isIP } from 'node:net';
import { geminiUrl } from '../../formats/gemini-url.js';
import { normaliseHost } from '../../formats/host.js';
import { decodeToText, encodeComponent, utf8Bytes } from '../../formats/percent.js';
import { AI_AGENTS } from '../../gate/consent.js';
import type { HttpAnswer, HttpRequest, HttpService } from '../../serve/http-listener.js';
import { refusalPage } from '../pages/failure.js';
import { type ClientContext, type Rendered, render } from '../render/render.js';
import { CONTENT_SECURITY_POLICY, isIndexable, type Mirrors } from '../render/web-page.js';
import type { Router } from '../router.js';
import { asksForInput, isForPrograms, isJobRoute, type Route, referenceTo, routeAt } from '../routes.js';

const STATUSES = { 'bad-request': 400, barred: 403, 'not-found': 404, 'too-soon': 429, unavailable: 503 };
const SHOWN_INLINE = /^(text\/plain|image\/(png|jpeg|gif|webp))$/;

/** How other AI agents introduce themselves, besides the names that robots.txt is read for. */
const OTHER_AI =
  /openai|anthropic|meta-external|gemini-deep-research|google-?agent|cloudvertexbot|duckassist|amazonbot|youbot|ai2bot|deepseek/;

const HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // What an owner withdraws must not live on in a cache.
  'Cache-Control': 'private, no-cache',
  // For a cache that keeps pages all the same: an AI agent is shown less than a person.
  Vary: 'User-Agent',
};

export function webFront(router: Router, hostnames: readonly string[], mirrors: Mirrors): HttpService {
  const clientOf = ({ headers }: HttpRequest): ClientContext => ({
    medium: 'web',
    mirrors,
    // Anyone may send this header, since it changes only the links in their own answer.
    origin: `${/^https\b/i.test(String(headers['x-forwarded-proto'])) ? 'https' : 'http'}://${headers.host ?? 'localhost'}`,
    isAi: namesAiAgent(headers['user-agent']),
  });

  function refuse(request: HttpRequest, status: number, message: string, waitSeconds?: number): HttpAnswer {
    const kind = status === 429 ? 'too-soon' : status >= 500 ? 'unavailable' : 'bad-request';
    const route = routeOf(request);
    return { ...answerWith(render(refusalPage(kind, message, waitSeconds), route, clientOf(request)), route), status };
  }

  async function answer(request: HttpRequest, visitor: string | null): Promise<HttpAnswer> {
    if (!isOurHost(request, hostnames)) return refuse(request, 421, 'This portal does not answer to that host name.');
    const [route, client] = [routeOf(request), clientOf(request)];
    if (request.method === 'GET' || request.method === 'HEAD') {
      return answerWith(await router.show(route, client, visitor), route);
    }
    if (request.method !== 'POST' || !route || !isJobRoute(route.route)) {
      const refusal = refuse(request, 405, 'That page does not take this kind of request.');
      const allow = route && isJobRoute(route.route) ? 'GET, HEAD, POST' : 'GET, HEAD';
      return { ...refusal, headers: { ...refusal.headers, Allow: allow } };
    }
    if (isCrossSite(request)) return refuse(request, 403, "A job can be started only from the portal's own form.");
    if (asksForInput(route)) return refuse(request, 400, 'Give a URL.');
    const started = await router.startJob(route.route, route, client, visitor);
    if (!('route' in started)) return answerWith(started, route);
    return { status: 303, headers: { ...HEADERS, Location: referenceTo(started, 'web') }, body: '' };
  }

  return {
    answer,
    refuse,
    signalsOf(request) {
      // Cut short, since a Gemini URL, in which form the rules are matched, has a limit.
      const [path = '', query = null] = request.target.slice(0, 300).split('?', 2);
      const url = geminiUrl({ host: 'web', port: 1 }, path.replace(/[^!-~]/g, '_'), query?.replace(/[^!-~]/g, '_'));
      const sign = request.headers['sec-fetch-user'] === '?1' ? 'click' : query === null ? 'typing' : null;
      return router.signalsOf(url, routeOf(request), sign);
    },
  };
}

function namesAiAgent(userAgent = ''): boolean {
  const said = userAgent.toLowerCase();
  return OTHER_AI.test(said) || AI_AGENTS.some((name) => said.includes(name));
}

function routeOf({ target, body }: HttpRequest): Route | null {
  const [, path = '', query] = /^(?:https?:\/\/[^/?]*)?([^?]*)(?:\?(.*))?$/s.exec(target) ?? [];
  const fields = new URLSearchParams(query);
  const route = routeAt(decodeToText(path), new URLSearchParams(body).get('q') ?? fields.get('q'));
  return route && isForPrograms(route) ? { ...route, parameters: Object.fromEntries(fields) } : route;
}

function answerWith({ body, mediaType, fileName, failure, refreshSeconds }: Rendered, route: Route | null): HttpAnswer {
  const type = mediaType ?? 'text/html';
  const headers = {
    ...HEADERS,
    'Content-Type': type.startsWith('text/') ? `${type}; charset=utf-8` : type,
    ...(fileName && { 'Content-Disposition': dispositionOf(type, fileName) }),
    ...(!isIndexable(route) && { 'X-Robots-Tag': 'noindex, nofollow, noarchive' }),
    ...(route?.route === 'favicon.ico' && !failure && { 'Cache-Control': 'max-age=86400' }),
    ...(failure?.waitSeconds && { 'Retry-After': String(failure.waitSeconds) }),
    ...(refreshSeconds && { Refresh: String(refreshSeconds) }),
  };
  return { status: failure ? STATUSES[failure.status] : 200, headers, body };
}

/** By RFC 6266: the name in ASCII for every client, and whole for those that know `filename*`. */
function dispositionOf(mediaType: string, fileName: string): string {
  const ascii = fileName.replace(/[^\w .+()-]/g, '_');
  const whole = ascii === fileName ? '' : `; filename*=UTF-8''${encodeComponent(utf8Bytes(fileName))}`;
  return `${SHOWN_INLINE.test(mediaType) ? 'inline' : 'attachment'}; filename="${ascii}"${whole}`;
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
