import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createCore } from '../../gate/core.js';
import { startPortal } from '../../portal/portal.js';
import { loadSettings } from '../../settings/settings.js';
import { workerStarter } from '../portal.js';
import { describeAddresses } from '../server-options.js';
import { closeWhenStopped } from '../stop-signal.js';
import { print } from '../terminal/output.js';
import { type DemoSite, POST, withDemoSite } from './site.js';

/** So that Check walks the whole site, and Submit crawls it. An invitation lifts the rule for `*`, so that is repeated. */
const INVITATIONS = `
User-agent: porchlight
Disallow:

User-agent: porchlight-lint
User-agent: indexer
User-agent: archiver
User-agent: webproxy
Disallow: /diary
`;

/** Fills a library from the sample site, and serves it until the signal aborts. */
export async function runDemoPortal(signal: AbortSignal): Promise<void> {
  await withDemoSite(signal, async (site) => {
    await fillLibrary(site);
    const core = createCore(loadSettings(site.env));
    const portal = await startPortal(core, {
      geminiPort: 0,
      gopherPort: 0,
      httpPort: 0,
      exempt: ['127.0.0.1'],
      coolingOff: 5,
      queryTimeout: 30,
      startWorker: await workerStarter([], site.env),
    });
    print(`A portal is open on this computer\n${describeAddresses(portal)}`);
    print(thingsToTry(site));
    await closeWhenStopped(portal, signal);
    await core.close();
  });
  print('\nThe portal, the sample site and their data are gone again. For one that lasts, run: porchlight portal');
}

async function fillLibrary({ run, folder, capsule, hole }: DemoSite): Promise<void> {
  await appendFile(join(folder, 'robots.txt'), INVITATIONS);
  await run('crawl', `${capsule}/`, `${hole}/`, '--archive');
  await appendFile(join(folder, POST), '\nIt set overnight, and filled six jars.\n=> marmalade.gmi Next: marmalade\n');
  await run('archive', 'save', `${capsule}/${POST}`);
}

function thingsToTry({ capsule, hole, folder }: DemoSite): string {
  return `
It has crawled the sample site, which is at ${capsule}/ and ${hole}/.
Open the Web address in your browser, and try these:
  Search for quince, and open the post's history. It has two versions.
  Check ${capsule}/, which has one broken link.
  Edit the site's robots.txt, and give its address to Remove. The site is in ${folder}

Ctrl-C stops it all.`;
}
