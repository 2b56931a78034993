import { setTimeout } from 'node:timers/promises';
import { PublishedFolder } from '../crawl/folder.js';
import type { Core } from '../gate/core.js';
import { banFilePath } from '../serve/ban-file.js';
import { signalReader } from '../serve/request-signals.js';
import { type Server, type ServerOptions, startServer } from '../serve/server.js';
import { certificateFolder } from '../serve/server-certificate.js';
import { answerGemini } from './capsule.js';
import { answerGopher } from './hole.js';
import type { HostedSite } from './hosted-site.js';
import { Listings } from './listing.js';
import { OwnIndex } from './own-index.js';
import { OwnRobots } from './own-robots.js';
import { SearchBox } from './search-box.js';
import { SharedReplies } from './shared-replies.js';
import { warnOfWhatIsLeftOut } from './warnings.js';

export interface HostOptions extends ServerOptions {
  /** Serves a current /search-index.gmi.gz, which is the owner's opt-in to search, and a search box at /search. */
  readonly index?: boolean;
  /** Serves the search box even without `index`. */
  readonly searchBox?: boolean;
  /** The language of the gemtext, as BCP 47 tags with commas between. */
  readonly lang?: string;
}

/** A huge folder is served while it is still being looked through. */
const WAIT_FOR_WARNINGS_MS = 2000;

/** Serves a folder over Gemini and Gopher until the server is closed. */
export async function hostFolder(core: Core, root: string, options: HostOptions): Promise<Server> {
  const { dataDir, stateFile, libraryFile } = core.settings.places;
  const databases = [stateFile, libraryFile, banFilePath(dataDir)].flatMap((file) => [
    file,
    `${file}-wal`,
    `${file}-shm`,
  ]);
  const folder = new PublishedFolder(root, [dataDir, certificateFolder(dataDir), ...databases]);
  const robots = new OwnRobots(folder);
  const listings = new Listings(folder, robots, core.clock);
  const closing = new AbortController();
  const site: HostedSite = {
    folder,
    listings,
    shared: new SharedReplies(),
    index: options.index ? new OwnIndex(folder, listings, closing.signal) : null,
    search: options.index || options.searchBox ? new SearchBox(core, folder, robots, options.lang ?? null) : null,
  };

  const signalsOf = signalReader(() => robots.groupsIn('/'), options.botPaths);
  const warned = warnOfWhatIsLeftOut(folder, core.log, closing.signal);
  await Promise.race([warned, setTimeout(WAIT_FOR_WARNINGS_MS, null, { ref: false })]);
  const server = await startServer(core, options, {
    gemini: { signalsOf, answer: (url) => answerGemini(site, url, options.lang) },
    gopher: { signalsOf, answer: (url) => answerGopher(site, url) },
  });
  const close = (): Promise<void> =>
    server.close().finally(() => {
      closing.abort();
      site.search?.close();
    });
  return { ...server, close };
}
