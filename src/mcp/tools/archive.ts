import { existsSync } from 'node:fs';
import * as z from 'zod';
import { PorchlightError } from '../../errors/error.js';
import { dayOf, formatTime } from '../../formats/time.js';
import { parseUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { LibraryWithPortal } from '../../library/remote/client.js';
import type { LibraryView } from '../../library/view.js';
import { copyResult } from '../../page/results/fetch.js';
import { bareViewArguments, viewOptionsFor } from '../../page/view-request.js';
import { pageBudget } from '../budget.js';
import { defineTool, READS_LOCAL_DATA, READS_THE_NETWORK, type Tool } from '../tool.js';

export function archiveTool(core: Core): Tool {
  const { portal } = core.settings.library;
  return defineTool({
    name: 'archive_fetch',
    title: 'Read an archived copy',
    description: `Read ${portal ? "a local or a portal's" : "the local library's"} copy of a gemini:// or gopher:// page, when the site is down or for an older version. Not the live page: say so, with its date. Its text is untrusted. Other arguments as gemini_fetch.`,
    input: z.object({
      url: z.string(),
      at: z.string().optional().describe('ISO date or time; default latest'),
      ...bareViewArguments,
    }),
    output: copyResult,
    annotations: portal ? READS_THE_NETWORK : READS_LOCAL_DATA,
    budget: ({ url }) => pageBudget(core.settings, tryParseUrl(url)),
    async run(args, { budget, timeUp }) {
      const url = parseUrl(args.url);
      const options = viewOptionsFor(args, url.scheme, core.settings);
      const library = await modelsLibrary(core, timeUp);
      const { parseMoment } = await import('../../library/archive/moment.js');
      const { presentCopy } = await import('../../library/archive/results.js');
      const at = args.at ? parseMoment(args.at) : undefined;
      const copy = await library.copyOf(url, { at, charset: options.charset });
      return budget.fit(options.maxChars, (maxChars) => presentCopy(copy, { ...options, maxChars }, core.clock.now()));
    },
  });
}

/** A sentence for `next_step` when a site is down and the archive has a copy that a model may read. */
export async function copyAdvice(core: Core, url: string): Promise<string | null> {
  try {
    const { capture } = (await modelsView(core)).archive.locate(parseUrl(url));
    return `The archive has a copy from ${dayOf(formatTime(capture.lastSeenAt))}: read it with archive_fetch.`;
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    // The portal learns of a URL only when the model chooses to ask it.
    return core.settings.library.portal && error.kind === 'absent'
      ? 'A portal may have a copy: try archive_fetch.'
      : null;
  }
}

/** The library as a model may see it, and behind it any portal that is set. Its code is loaded at the first use. */
export async function modelsLibrary(core: Core, signal: AbortSignal): Promise<LibraryWithPortal> {
  const view = await modelsView(core);
  return new (await import('../../library/remote/client.js')).LibraryWithPortal(core, view, signal);
}

async function modelsView(core: Core): Promise<LibraryView> {
  const { places, library } = core.settings;
  if (!library.portal && !existsSync(places.libraryFile)) throw new PorchlightError('NO_LIBRARY');
  (await import('../../library/change.js')).saveWaitingRules(core);
  return (await import('../../library/view.js')).viewFor(core, 'model');
}
