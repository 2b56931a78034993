import type { GeminiUrl } from '../../formats/gemini-url.js';
import { decodeToText } from '../../formats/percent.js';
import type { GeminiService } from '../../serve/gemini-listener.js';
import type { Desk } from '../desk.js';
import { asksForInput, type Place, placeAt, ROUTES } from '../routes.js';
import type { Judge } from './conduct.js';

// A 44 would tell a client to leave the whole portal alone, when only one job has to wait.
const STATUSES = { 'bad-request': 59, barred: 50, 'not-found': 51, 'too-soon': 40, unavailable: 41 };

export function geminiFront(desk: Desk, judge: Judge): GeminiService {
  return {
    conductOf: (url) => judge(url, placeOf(url), url.query === null),
    async answer(url, visitor) {
      const place = placeOf(url);
      if (place && asksForInput(place)) return { status: 10, meta: ROUTES[place.route].prompt ?? '' };
      const { failure, mediaType = 'text/gemini', body } = await desk.visit(place, { medium: 'gemini' }, visitor);
      return failure
        ? { status: STATUSES[failure.status], meta: failure.message }
        : { status: 20, meta: mediaType, body };
    },
  };
}

function placeOf({ path, query }: GeminiUrl): Place | null {
  return placeAt(decodeToText(path), query && decodeToText(query));
}
