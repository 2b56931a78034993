import { PublishedFolder } from '../crawl/folder.js';
import type { SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { inferBase } from './folder/infer-base.js';
import { type Drafts, readFolder } from './folder/read-folder.js';
import { FolderTree } from './folder/tree.js';
import { type LintOptions, LintRun } from './lint-run.js';
import { checkExternalLinks, DEFAULT_MAX_PAGES, skipExternalLinks } from './live/external-links.js';
import type { LintReport } from './report.js';
import { Site } from './site.js';

export interface FolderOptions extends LintOptions {
  /** Where the folder will be served. Without it, it is inferred if the links that name the site in full make it plain. */
  readonly base?: SiteUrl;
  /** Check links to other sites, through this gate. Without it no request is made. */
  readonly external?: Core;
  /** The most links to other sites that are checked. */
  readonly maxPages?: number;
  readonly now?: number;
}

/** Checks a folder before it is published. Throws FILE_ERROR if it cannot be listed. */
export async function lintFolder(folder: string, options: FolderOptions = {}): Promise<LintReport> {
  return (await checkFolder(folder, options)).finish();
}

export async function checkFolder(
  folder: string,
  options: FolderOptions,
  drafts: Drafts = new Map(),
): Promise<LintRun> {
  const { external, maxPages = DEFAULT_MAX_PAGES, now = Date.now() } = options;
  const published = new PublishedFolder(folder);
  const entries = await published.walk(options.signal);
  const readAs = async (base: SiteUrl | undefined): Promise<LintRun> => {
    const tree = new FolderTree(base, entries, published.metaFiles);
    const run = new LintRun(new Site(tree.root, folder, now, tree), options);
    run.inferredBase = options.base ? null : (base ?? null);
    await readFolder(run, tree, options, drafts);
    return run;
  };

  let run = await readAs(options.base);
  const inferred = options.base ? null : inferBase(run.site);
  if (inferred) run = await readAs(inferred);
  const { targets, folder: tree } = run.site;
  const outside = [...targets.values()].filter(({ isOwn, url }) => !isOwn || tree?.pathOf(url) === null);
  if (external) await checkExternalLinks(external, run, outside, { ...options, roles: ['linter'], maxPages });
  else skipExternalLinks(run, outside);
  return run;
}
