import type { GeminiUrl } from '../../formats/gemini-url.js';
import { decodeToText } from '../../formats/percent.js';
import { originOf } from '../../formats/url.js';
import type { GeminiService } from '../../serve/gemini-listener.js';
import type { Router } from '../router.js';
import { asksForInput, ROUTES, type Route, routeAt } from '../routes.js';

// A 44 would tell a client to leave the whole portal alone, when only one job has to wait.
const STATUSES = { 'bad-request': 59, barred: 50, 'not-found': 51, 'too-soon': 40, unavailable: 41 };

export function geminiFront(router: Router): GeminiService {
  return {
    signalsOf: (url) => router.signalsOf(url, routeOf(url), url.query === null ? 'typing' : null),
    async answer(url, visitor) {
      const route = routeOf(url);
      if (route && asksForInput(route)) return { status: 10, meta: ROUTES[route.route].prompt ?? '' };
      const client = { medium: 'gemini', origin: originOf(url) } as const;
      const { failure, mediaType = 'text/gemini', body } = await router.visit(route, client, visitor);
      return failure
        ? { status: STATUSES[failure.status], meta: failure.message }
        : { status: 20, meta: mediaType, body };
    },
  };
}

function routeOf({ path, query }: GeminiUrl): Route | null {
  return routeAt(decodeToText(path), query && decodeToText(query));
}
