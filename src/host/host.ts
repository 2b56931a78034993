import type { GeminiUrl } from '../formats/gemini-url.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { INDEX_NAME } from '../formats/self-index.js';
import type { Core } from '../gate/core.js';
import type { ResponseBody } from '../serve/exchange.js';
import type { GeminiAnswer } from '../serve/gemini-listener.js';
import { signalReader } from '../serve/request-signals.js';
import { type Server, type ServerOptions, startServer } from '../serve/server.js';
import { certificateFolder } from '../serve/server-certificate.js';
import { answerGemini, success } from './capsule.js';
import { PublicFolder } from './folder.js';
import { answerGopher, pathOfSelector } from './hole.js';
import { OwnIndex } from './own-index.js';
import { ownRobots } from './own-robots.js';

export interface HostOptions extends ServerOptions {
  /** Serves a current /search-index.gmi.gz, which is the owner's opt-in to search. */
  readonly index?: boolean;
  /** The language of the gemtext, as BCP 47 tags with commas between. */
  readonly lang?: string;
  /** Gopher selectors that are answered by code and not from the folder, such as a type-7 search. */
  readonly selectors?: Readonly<Record<string, (url: GopherUrl) => ResponseBody | Promise<ResponseBody>>>;
}

/** Serves a folder over Gemini and Gopher until the server is closed. */
export async function hostFolder(
  core: Pick<Core, 'settings' | 'clock' | 'log'>,
  root: string,
  options: HostOptions,
): Promise<Server> {
  const site = new PublicFolder(root);
  await site.check();
  const { dataDir, stateFile, libraryFile } = core.settings.places;
  const databases = [stateFile, libraryFile].flatMap((file) => [file, `${file}-wal`, `${file}-shm`]);
  for (const secret of [dataDir, certificateFolder(dataDir), ...databases, options.key ?? options.cert]) {
    if (secret) site.withhold(secret);
  }
  const closing = new AbortController();
  const index = options.index ? new OwnIndex(site, closing.signal) : null;
  const selectors = new Map(Object.entries(options.selectors ?? {}));

  async function capsule(url: GeminiUrl): Promise<GeminiAnswer> {
    if (!index || url.path !== `/${INDEX_NAME}`) return answerGemini(site, url, options.lang);
    return success({ mediaType: 'text/gemini+gzip', body: await index.for(url) }, options.lang);
  }

  function hole(url: GopherUrl): ResponseBody | Promise<ResponseBody> {
    if (index && pathOfSelector(url) === `/${INDEX_NAME}`) return index.for(url);
    return selectors.get(url.path)?.(url) ?? answerGopher(site, url);
  }

  const signalsOf = signalReader(ownRobots(site), options.botPaths);
  const server = await startServer(core, options, {
    gemini: { signalsOf, answer: capsule },
    gopher: { signalsOf, answer: hole },
  });
  const close = (): Promise<void> => server.close().finally(() => closing.abort());
  return { ...server, close };
}
