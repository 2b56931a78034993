// For tests that fill a library directly, or look behind its doors.
import { onTestFinished } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import type { Core } from '../../src/gate/core.js';
import { Library } from '../../src/library/library.js';
import { prepareRules } from '../../src/library/rules/keep-rules.js';

export function openLibrary(core: Core): Library {
  const library = new Library(core, core.settings.places.libraryFile);
  onTestFinished(() => library.close());
  return library;
}

export async function inLibrary<Result>(core: Core, work: (library: Library) => Result) {
  const library = new Library(core, core.settings.places.libraryFile);
  try {
    return await work(library);
  } finally {
    library.close();
  }
}

export function setRules(library: Library, url: string, text: string, readAt: number, more = {}) {
  return library.write(
    prepareRules(library, { url: parseUrl(url), folder: '/', text, readAt, imported: false, ...more }),
  );
}

export const hasCopy = ({ captures }: Library, url: string) =>
  captures.timeline.history(url).some(({ kind }) => kind === 'content');
