import { walk } from '../../crawl/walk.js';
import { PorchlightError } from '../../errors/error.js';
import { type GeminiHeader, statusClass } from '../../formats/gemini-header.js';
import { isTextual, parseMediaType } from '../../formats/media-type.js';
import type { Core } from '../../gate/core.js';
import type { VisitOptions } from '../../gate/visit.js';
import type { Library } from '../library.js';
import { changeLibrary, type Erased } from '../library.js';
import { keepRules } from '../rules/keep-rules.js';
import { CrawlPlan, type CrawlRequest } from './plan.js';
import { ProcessorWatch } from './processor-watch.js';
import type { CrawlReport } from './report.js';
import { CrawlRun } from './run.js';

export interface CrawlOptions extends CrawlRequest {
  /** The most pages asked of one host in this run, in place of the setting. */
  readonly maxPages?: number | undefined;
  /** Aborting ends the run with a report that is not `finished`. The same request then resumes it. */
  readonly signal?: AbortSignal;
  onProgress?(report: CrawlReport): void;
}

/** Reads what is under the URLs into the library, or what is due of it if they were crawled before. */
export function crawl(core: Core, options: CrawlOptions): Promise<CrawlReport & Erased> {
  return changeLibrary(core, { create: true }, (library) => crawlInto(library, options));
}

export async function crawlInto(library: Library, options: CrawlOptions): Promise<CrawlReport> {
  const { signal, onProgress } = options;
  const settings = library.core.settings.library;
  const plan = new CrawlPlan(library, options);
  const limits = {
    maxPages: options.maxPages ?? settings.crawlMaxPages,
    maxDiscoveredPages: settings.crawlMaxDiscoveredPages,
    maxDiscoveredSites: settings.crawlMaxDiscoveredSites,
  };
  const run = new CrawlRun(library, plan, limits, signal);
  const { report, frontier } = run;
  const visiting: VisitOptions = {
    roles: ['search'],
    onRobotsRead: (file) => keepRules(library, file, run.ruleOptions),
  };
  const processor = new ProcessorWatch();
  try {
    await walk(library.core, {
      ...visiting,
      frontier,
      signal,
      maxSockets: settings.crawlMaxSockets,
      follows: (url) => run.follows(url),
      sendOptions: (url) =>
        plan.keepsVersions(url) ? { maxBytes: settings.archiveMaxSize } : { onHeader: takeOnlyText },
      onTrap: ({ shape, url }) => report.traps.push({ shape, url }),
      onSetAside: (setAside) => run.onSetAside(setAside),
      async onOutcome(outcome) {
        await run.onOutcome(outcome);
        processor.look();
        onProgress?.(report);
      },
    });
    library.write(() => library.crawls.finish(frontier.id));
    report.finished = true;
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
  }
  report.limited_by_processor = processor.wasTheLimit;
  report.waiting = library.crawls.sites(frontier.id).reduce((sum, { waiting }) => sum + waiting, 0);
  return report;
}

/** Hangs up on a download that would not be kept. */
function takeOnlyText({ status, meta }: GeminiHeader): void {
  const mediaType = statusClass(status) === 'success' ? parseMediaType(meta) : null;
  if (mediaType && !isTextual(mediaType)) throw new PorchlightError('CONTENT_FILTERED');
}
