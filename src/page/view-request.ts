import * as z from 'zod';
import { PorchlightError } from '../errors/error.js';
import { isKnownCharset } from '../formats/charset.js';
import type { Scheme } from '../formats/url.js';
import type { Settings } from '../settings/settings.js';
import { VIEWS } from '../settings/table.js';
import type { ViewOptions } from './views.js';

const MAX_FIND_CHARS = 256;

/** The arguments that choose what to show of a page. These are for a tool that refers to another for their meaning. */
export const bareViewArguments = {
  view: z.enum(VIEWS).nullish(),
  find: z.string().nullish(),
  section: z.string().nullish(),
  offset: z.int().min(0).optional(),
  max_chars: z.int().min(1).nullish(),
  charset: z.string().nullish(),
};

export const viewArguments = {
  view: bareViewArguments.view.describe('text is cheapest; outline gives headings and their lengths'),
  find: bareViewArguments.find.describe('A phrase, else all its words; gives matches with offsets, not the body'),
  section: bareViewArguments.section.describe('Only the part under this heading'),
  offset: bareViewArguments.offset.describe('A next_offset, or the offset of a heading or match'),
  max_chars: bareViewArguments.max_chars.describe('A smaller window'),
  charset: bareViewArguments.charset.describe('Overrides the guess, e.g. cp437'),
};
export type ViewRequest = z.infer<z.ZodObject<typeof viewArguments>>;

/** Checks a request and fills it in from the settings. */
export function viewOptionsFor(
  request: ViewRequest,
  scheme: Scheme,
  settings: Settings,
): ViewOptions & { charset: string | null } {
  const { view, find, section, offset = 0, max_chars: asked, charset } = request;
  if (charset && !isKnownCharset(charset)) {
    throw invalid('That charset is not known.', 'Name one such as utf-8, windows-1252, cp437, koi8-r or shift_jis.');
  }
  if (find && (find.length > MAX_FIND_CHARS || /[\r\n]/.test(find))) {
    throw invalid(`find takes one line of at most ${MAX_FIND_CHARS} characters.`, 'Look for a shorter phrase.');
  }
  if (section && section.length > MAX_FIND_CHARS) {
    throw invalid(`section takes at most ${MAX_FIND_CHARS} characters.`, 'Give the first words of the heading.');
  }
  if (!Number.isSafeInteger(offset) || offset < 0 || (asked != null && !(Number.isSafeInteger(asked) && asked > 0))) {
    throw invalid('offset and max_chars are whole numbers, from 0 and from 1.', 'Correct them and ask again.');
  }
  return {
    view: view ?? settings.general.defaultView,
    find: find || null,
    section: section?.trim() || null,
    offset,
    maxChars: Math.min(asked ?? Infinity, settings[scheme].maxRenderedChars || Infinity),
    maxItems: settings.gopher.maxMenuItems || Infinity,
    charset: charset || null,
  };
}

function invalid(message: string, nextStep: string): PorchlightError {
  return new PorchlightError('INVALID_REQUEST', message, { nextStep });
}
