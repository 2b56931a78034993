import { PorchlightError } from '../../errors/error.js';
import { parseMoment } from '../../library/archive/moment.js';
import { LATEST, MAX_RESULTS_ASKED, readRange, writeCopy, writeResults } from '../../library/remote/format.js';
import type { LibraryView } from '../../library/view.js';
import type { GemtextAnswer } from '../document.js';
import { type Route, urlIn } from '../routes.js';

/** `/assistant/search/11-20`, or without a range the first ten. */
export function assistantSearch({ index }: LibraryView, { segments = [], argument }: Route): GemtextAnswer {
  const window = readRange(segments[0]);
  if (!window) {
    throw new PorchlightError(
      'INVALID_REQUEST',
      `Ask for up to ${MAX_RESULTS_ASKED} results by a range such as 11-20.`,
    );
  }
  const query = argument ?? '';
  return { gemtext: writeResults(index.search(query, window), query, window) };
}

/** `/assistant/cached/TIME/CHARSET`, where both may be left out. */
export function assistantCopy({ archive }: LibraryView, route: Route): GemtextAnswer {
  const [time = LATEST, charset] = route.segments ?? [];
  const at = time === LATEST ? undefined : parseMoment(time);
  return { gemtext: writeCopy(archive.copyOf(urlIn(route), { at, charset })) };
}
