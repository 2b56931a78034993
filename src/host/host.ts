import { setTimeout } from 'node:timers/promises';
import { PublishedFolder } from '../crawl/folder.js';
import type { GeminiUrl } from '../formats/gemini-url.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { INDEX_NAME } from '../formats/self-index.js';
import type { Core } from '../gate/core.js';
import { banFilePath } from '../serve/ban-file.js';
import type { ResponseBody } from '../serve/exchange.js';
import type { GeminiAnswer } from '../serve/gemini-listener.js';
import { signalReader } from '../serve/request-signals.js';
import { type Server, type ServerOptions, startServer } from '../serve/server.js';
import { certificateFolder } from '../serve/server-certificate.js';
import { answerGemini, success } from './capsule.js';
import { answerGopher, pathOfSelector } from './hole.js';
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
  /** The language of the gemtext, as BCP 47 tags with commas between. */
  readonly lang?: string;
  /** Gopher selectors that are answered by code and not from the folder, such as a type-7 search. */
  readonly selectors?: Readonly<Record<string, (url: GopherUrl) => ResponseBody | Promise<ResponseBody>>>;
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
  const site: HostedSite = {
    folder,
    listings: new Listings(folder, robots, core.clock),
    shared: new SharedReplies(),
    search: options.index ? new SearchBox(core, folder, robots, options.lang ?? null) : null,
  };
  const closing = new AbortController();
  const index = options.index ? new OwnIndex(site.folder, site.listings, closing.signal) : null;
  const selectors = new Map(Object.entries(options.selectors ?? {}));

  async function capsule(url: GeminiUrl): Promise<GeminiAnswer> {
    if (!index || url.path !== `/${INDEX_NAME}`) return answerGemini(site, url, options.lang);
    return success({ mediaType: 'text/gemini+gzip', body: await index.for(url) }, options.lang);
  }

  function hole(url: GopherUrl): ResponseBody | Promise<ResponseBody> {
    if (index && pathOfSelector(url) === `/${INDEX_NAME}`) return index.for(url);
    return selectors.get(url.path)?.(url) ?? answerGopher(site, url);
  }

  const signalsOf = signalReader(() => robots.groupsIn('/'), options.botPaths);
  const warned = warnOfWhatIsLeftOut(folder, core.log, closing.signal);
  await Promise.race([warned, setTimeout(WAIT_FOR_WARNINGS_MS, null, { ref: false })]);
  const server = await startServer(core, options, {
    gemini: { signalsOf, answer: capsule },
    gopher: { signalsOf, answer: hole },
  });
  const close = (): Promise<void> =>
    server.close().finally(() => {
      closing.abort();
      site.search?.close();
    });
  return { ...server, close };
}
