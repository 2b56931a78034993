import type { Core } from '../gate/core.js';
import { conductJudge } from '../serve/conduct.js';
import type { GopherService } from '../serve/gopher-listener.js';
import { type Server, type ServerOptions, startServer } from '../serve/server.js';
import { certificateFolder } from '../serve/server-certificate.js';
import { answerGemini } from './capsule.js';
import { PublicFolder } from './folder.js';
import { answerGopher } from './hole.js';
import { ownRobots } from './own-robots.js';

export interface HostOptions extends ServerOptions {
  /** The language of the gemtext, as BCP 47 tags with commas between. */
  readonly lang?: string;
  /** Gopher selectors that are answered by code and not from the folder, such as a type-7 search. */
  readonly selectors?: Readonly<Record<string, GopherService['answer']>>;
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
  const conductOf = conductJudge(ownRobots(site), options.botPaths);
  const selectors = new Map(Object.entries(options.selectors ?? {}));
  return startServer(core, options, {
    gemini: { conductOf, answer: (url) => answerGemini(site, url, options.lang) },
    gopher: { conductOf, answer: (url) => selectors.get(url.path)?.(url) ?? answerGopher(site, url) },
  });
}
