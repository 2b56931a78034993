import { isIP } from 'node:net';
import { ask, type CrawledReply } from '../../crawl/ask.js';
import { hasCode, PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { isUnder } from '../../formats/scope.js';
import { INDEX_NAME, isGzip } from '../../formats/self-index.js';
import { siteUrlAt } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { documentOf } from '../document.js';
import type { LintRun } from '../lint-run.js';
import { firstReply, type WellKnown } from '../site.js';
import type { LiveOptions } from './external-links.js';
import { notePage, noteWellKnown, wellKnownUrl } from './replies.js';

/** Asks for what a site may have and need not link to. A run that has used up its pages asks only for security.txt. */
export async function askForUnlinkedFiles(
  core: Core,
  run: LintRun,
  options: LiveOptions,
  isFinished: boolean,
): Promise<void> {
  const { site, omissions } = run;
  const { root } = site;
  const hasPagesToSpare = isFinished && run.pages + 3 <= options.maxPages;
  let isHeld = false;

  async function tryToAsk(url: SiteUrl): Promise<CrawledReply | null> {
    if (isHeld) return null;
    try {
      const answer = await ask(core, url, options);
      isHeld = answer.reply.heldForMs > 0;
      return isHeld ? null : answer;
    } catch (error) {
      if (error instanceof PorchlightError) return null;
      throw error;
    }
  }

  async function askForWellKnown(name: WellKnown): Promise<void> {
    let answer = await tryToAsk(wellKnownUrl(root, name));
    const [moved] = answer?.page.kind === 'redirect' ? answer.targets : [];
    if (moved?.path.endsWith('.txt') && isUnder(root, moved)) answer = await tryToAsk(moved);
    if (answer) noteWellKnown(run, name, answer);
  }

  const indexUrl = siteUrlAt(root, root.path.replace(/\/?$/, '/') + INDEX_NAME, '9');
  const mayHaveIndex = hasPagesToSpare && !site.targets.has(indexUrl.href) && !/\.\w+$/.test(root.path);
  const index = mayHaveIndex && (await tryToAsk(indexUrl));
  if (index && isGzip(index.reply.body))
    run.check(documentOf(indexUrl.href, index.page, index.reply.body, index.reply));

  if (!isUnder(root, parseUrl(originOf(root)))) return omissions.add('hostFiles');
  await askForWellKnown('security.txt');
  if (!site.wellKnown.has('security.txt')) omissions.add('securityTxt');
  const head = options.ownServer && (await tryToAsk(siteUrlAt(root, '/.git/HEAD', '0')));
  if (head && /^(ref: |[\da-f]{40})/.test(head.reply.body.toString('latin1', 0, 40))) notePage(run, head);

  if (!hasPagesToSpare) return;
  if (site.scheme === 'gopher') await askForWellKnown('caps.txt');
  else if (site.wellKnown.get('security.txt') === null) await askForWellKnown('old security.txt');
  if (!isHeld) await tryOtherFamily(core, run, options);
}

/** Tries the IP version that the run did not use. A host that has no such address costs no request. */
async function tryOtherFamily(core: Core, { site, omissions }: LintRun, options: LiveOptions): Promise<void> {
  const first = firstReply(site);
  if (!first || isIP(site.root.host) || site.root.host === 'localhost') return;
  const family = isIP(first.address) === 4 ? 6 : 4;
  try {
    await ask(core, first.url, { ...options, timeoutSeconds: 5 }, { family });
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    if (systemCode(error.cause) === 'ECONNREFUSED') site.refusedFamily = family;
    else if (!hasCode(error, 'DNS_ERROR')) omissions.add('otherFamily');
  }
}
