import type { GeminiUrl } from '../../formats/gemini-url.js';
import { decodeToText } from '../../formats/percent.js';
import type { GeminiService } from '../../serve/gemini-listener.js';
import type { Router } from '../router.js';
import { asksForInput, ROUTES, type Route, routeAt } from '../routes.js';
import type { SignalReader } from './request-signals.js';

// A 44 would tell a client to leave the whole portal alone, when only one job has to wait.
const STATUSES = { 'bad-request': 59, barred: 50, 'not-found': 51, 'too-soon': 40, unavailable: 41 };

export function geminiFront(router: Router, judge: SignalReader): GeminiService {
  return {
    signalsOf: (url) => judge(url, routeOf(url), url.query === null),
    async answer(url, visitor) {
      const place = routeOf(url);
      if (place && asksForInput(place)) return { status: 10, meta: ROUTES[place.route].prompt ?? '' };
      const { failure, mediaType = 'text/gemini', body } = await router.visit(place, { medium: 'gemini' }, visitor);
      return failure
        ? { status: STATUSES[failure.status], meta: failure.message }
        : { status: 20, meta: mediaType, body };
    },
  };
}

function routeOf({ path, query }: GeminiUrl): Route | null {
  return routeAt(decodeToText(path), query && decodeToText(query));
}
