import { isIP } from 'node:net';
import { ask, type CrawledReply } from '../../crawl/ask.js';
import { hasCode, PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { decodeToBytes } from '../../formats/percent.js';
import { isUnder } from '../../formats/scope.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { documentOf } from '../document.js';
import type { LintRun } from '../lint-run.js';
import { firstReply, type WellKnown } from '../site.js';
import type { LiveOptions } from './external-links.js';
import { notePage, noteWellKnown, urlOfFile, wellKnownUrl } from './replies.js';

/** Asks for what a site may have and need not link to. */
export class UnlinkedFiles {
  readonly #core: Core;
  readonly #run: LintRun;
  readonly #options: LiveOptions;
  #isHeld = false;

  constructor(core: Core, run: LintRun, options: LiveOptions) {
    this.#core = core;
    this.#run = run;
    this.#options = options;
  }

  get coversHost(): boolean {
    const { root } = this.#run.site;
    return isUnder(root, parseUrl(originOf(root)));
  }

  /** Says whether the file is there; null if that could not be learnt. */
  async wellKnown(name: WellKnown): Promise<boolean | null> {
    const { site } = this.#run;
    let answer = await this.#ask(wellKnownUrl(site.root, name));
    const [moved] = answer?.page.kind === 'redirect' ? answer.targets : [];
    if (moved?.path.endsWith('.txt') && isUnder(site.root, moved)) answer = await this.#ask(moved);
    if (answer) noteWellKnown(this.#run, name, answer);
    return answer && site.wellKnown.get(name) !== null;
  }

  async selfIndex(): Promise<void> {
    const { root, targets } = this.#run.site;
    const folder = root.scheme === 'gopher' ? decodeToBytes(root.path) : root.path;
    const url = urlOfFile(root, `${folder.replace(/\/?$/, '/')}${INDEX_NAME}`, '9');
    const answer = targets.has(url.href) || /\.\w+$/.test(root.path) ? null : await this.#ask(url);
    if (answer?.reply.body[0] === 0x1f)
      this.#run.check(documentOf(url.href, answer.page, answer.reply.body, answer.reply));
  }

  /** Looks for a repository that is served along with the pages. */
  async repository(): Promise<void> {
    const answer = await this.#ask(urlOfFile(this.#run.site.root, '/.git/HEAD'));
    if (answer && /^(ref: |[\da-f]{40})/.test(answer.reply.body.toString('latin1', 0, 40))) notePage(this.#run, answer);
  }

  /** Tries the IP version that the run did not use. A host that has no such address costs no request. */
  async otherFamily(): Promise<void> {
    const { site, omissions } = this.#run;
    const first = firstReply(site);
    if (!first || isIP(site.root.host) || site.root.host === 'localhost' || this.#isHeld) return;
    const family = isIP(first.address) === 4 ? 6 : 4;
    try {
      await ask(this.#core, first.url, { ...this.#options, timeoutSeconds: 5 }, { family });
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      if (systemCode(error.cause) === 'ECONNREFUSED') site.conformance.push({ name: `ipv${family}`, reply: null });
      else if (!hasCode(error, 'DNS_ERROR')) omissions.add('otherFamily');
    }
  }

  async #ask(url: SiteUrl): Promise<CrawledReply | null> {
    if (this.#isHeld) return null;
    try {
      const answer = await ask(this.#core, url, this.#options);
      this.#isHeld = answer.reply.heldForMs > 0;
      return this.#isHeld ? null : answer;
    } catch (error) {
      if (error instanceof PorchlightError) return null;
      throw error;
    }
  }
}
