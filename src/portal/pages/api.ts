import { PorchlightError } from '../../errors/error.js';
import type { SiteUrl } from '../../formats/url.js';
import { historyResult } from '../../library/archive/history.js';
import { heldUrlOf } from '../../library/held-url.js';
import type { LibraryView } from '../../library/view.js';
import { VERSION } from '../../settings/version.js';
import { json, type PortalPage, type RawFile } from '../document.js';
import type { Route } from '../routes.js';
import { refusalPage } from './failure.js';
import type { ListWindow } from './paging.js';

type Fields = Readonly<Record<string, string | undefined>>;

const MAX_LIMIT = 100;
const MAX_OFFSET = 1_000_000_000;

/** Each gives what the command of its name prints with `--json`, where there is one. */
const ENDPOINTS = new Map<string, (view: LibraryView, fields: Fields) => object>([
  ['search', ({ index }, fields) => index.search(required(fields.q, 'the words to search for'), windowOf(fields, 10))],
  ['sites', ({ index }, fields) => index.sites(windowOf(fields))],
  ['feeds', ({ index }, fields) => index.feeds(windowOf(fields))],
  [
    'latest',
    (view, fields) =>
      view.index.latest({ ...windowOf(fields), site: fields.site ? heldUrlOf(view, fields.site) : undefined }),
  ],
  ['backlinks', (view, fields) => view.index.backlinks(urlOf(view, fields), windowOf(fields))],
  ['history', (view, fields) => historyResult(view.archive, urlOf(view, fields))],
]);

export function apiAnswer(
  view: LibraryView,
  { segments: [name = ''] = [], parameters = {} }: Route,
): RawFile | PortalPage {
  const endpoint = ENDPOINTS.get(name);
  if (endpoint) return json(endpoint(view, parameters));
  return refusalPage('not-found', `The API has ${[...ENDPOINTS.keys()].map((each) => `/api/${each}`).join(', ')}.`);
}

/** That this is answered at all shows that a worker runs and can read the library. */
export function health({ index }: LibraryView): RawFile {
  index.feeds({ limit: 1 });
  return json({ status: 'ok', version: VERSION });
}

function urlOf(view: LibraryView, { q, url }: Fields): SiteUrl {
  return heldUrlOf(view, required(q ?? url, 'a gemini:// or gopher:// URL'));
}

function required(value: string | undefined, meaning: string): string {
  if (value?.trim()) return value;
  throw new PorchlightError('INVALID_REQUEST', `Give q, ${meaning}.`);
}

function windowOf(fields: Fields, usualLimit = MAX_LIMIT): ListWindow {
  const wholeNumber = (name: string, least: number, most: number, usual: number): number => {
    const value = fields[name] || String(usual);
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new PorchlightError('INVALID_REQUEST', `Give ${name} as a whole number from ${least} to ${most}.`);
  };
  return { offset: wholeNumber('offset', 0, MAX_OFFSET, 0), limit: wholeNumber('limit', 1, MAX_LIMIT, usualLimit) };
}
