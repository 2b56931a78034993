import { walkFolder } from '../crawl/folder.js';
import { GEMINI_PORT, geminiUrl } from '../formats/gemini-url.js';
import type { SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { UNKNOWN_HOST } from './document.js';
import { readFolder } from './folder/read-folder.js';
import { FolderTree } from './folder/tree.js';
import { type LintOptions, LintRun } from './lint-run.js';
import { checkExternalLinks, DEFAULT_MAX_PAGES, skipExternalLinks } from './live/external-links.js';
import type { LintReport } from './report.js';
import { emptySite } from './site.js';

export interface FolderOptions extends LintOptions {
  /** Where the folder will be served. With it, links that name the site in full are checked too. */
  readonly base?: SiteUrl;
  /** Check links to other sites, through this gate. Without it no request is made. */
  readonly external?: Core;
  /** The most links to other sites that are checked. */
  readonly maxPages?: number;
  readonly now?: number;
}

/** Checks a folder before it is published. Throws FILE_ERROR if it cannot be listed. */
export async function lintFolder(folder: string, options: FolderOptions = {}): Promise<LintReport> {
  const { base, external, maxPages = DEFAULT_MAX_PAGES, now = Date.now() } = options;
  const endpoint = base?.scheme === 'gemini' ? base : { host: base?.host ?? UNKNOWN_HOST, port: GEMINI_PORT };
  const root = geminiUrl(endpoint, `/${base?.path ?? ''}/`.replace(/\/{2,}/g, '/'));
  const tree = new FolderTree(root, [...walkFolder(folder)]);
  const run = new LintRun({ ...emptySite(root, folder, now), folder: tree }, options);
  await readFolder(run, tree, options);
  const outside = [...run.site.targets.values()].filter(({ isOwn, url }) => !isOwn || tree.pathOf(url) === null);
  if (external) await checkExternalLinks(external, run, outside, { ...options, roles: ['linter'], maxPages });
  else skipExternalLinks(run, outside);
  return run.finish();
}
