import { cleanLine } from '../formats/clean-text.js';
import { formatTime } from '../formats/time.js';
import { originOf, type SiteUrl, tryParseUrl } from '../formats/url.js';
import { hasContent } from '../page/page.js';
import { isSelfIndex, type LintDocument } from './document.js';
import { Findings, summaryOf } from './findings.js';
import { Omissions } from './omissions.js';
import type { LintReport } from './report.js';
import { accessTable } from './robots/access.js';
import { correctedRobots } from './robots/corrected.js';
import type { Report, Rule } from './rule.js';
import { RULES } from './rules/index.js';
import { firstReply, type Site, type Target } from './site.js';

export interface LintOptions {
  /** The names of rules to leave out. */
  readonly ignore?: readonly string[];
  readonly signal?: AbortSignal;
  /** `total` is what is known so far, and may grow. */
  onProgress?(done: number, total: number, at: string): void;
}

/** One run of the rules, whatever the source. Of an ordinary page it keeps the links, and not the bytes. */
export class LintRun {
  readonly site: Site;
  readonly omissions = new Omissions();
  readonly #findings = new Findings();
  readonly #rules: readonly (readonly [Rule, Report])[];
  readonly #foreign = new Set<string>();
  pages = 0;

  constructor(site: Site, { ignore = [] }: LintOptions) {
    this.site = site;
    const rules = RULES.filter(({ name }) => !ignore.includes(name));
    this.#rules = rules.map((rule) => [rule, this.#findings.reporterFor(rule.name)]);
  }

  /** Judges a page of the site, and notes its links. */
  read(document: LintDocument): void {
    this.pages++;
    this.check(document);
    for (const link of document.links)
      (this.site.targets.get(link.href) ?? this.#newTarget(link.href))?.links.push(link);
  }

  /** Judges a reply whose links are not to be trusted, such as the answer to a probe. */
  check(document: LintDocument): void {
    if (isSelfIndex(document.url) && hasContent(document.page)) this.site.selfIndexes.push(document);
    for (const [rule, report] of this.#rules) rule.document?.(document, this.site, report);
  }

  targetAt(url: SiteUrl): Target {
    const { targets, root } = this.site;
    const isOwn = originOf(url) === originOf(root);
    const target = targets.get(url.href) ?? { url, isOwn, links: [], destination: { kind: 'unchecked' } };
    targets.set(url.href, target);
    return target;
  }

  finish(): LintReport {
    const { site } = this;
    for (const [rule, report] of this.#rules) rule.site?.(site, report);
    const findings = this.#findings.sorted();
    return {
      kind: 'lint',
      target: cleanLine(site.at),
      pages: this.pages,
      findings,
      summary: summaryOf(findings),
      robots: site.robotsError ? [] : accessTable(site.robots, site.scheme),
      corrected_robots_txt: correctedRobots(site, this.#findings.edits),
      certificate: certificateFacts(site),
      not_checked: this.omissions.list(),
    };
  }

  #newTarget(href: string): Target | null {
    if (this.#foreign.has(href)) return null;
    const url = tryParseUrl(href);
    if (url) return this.targetAt(url);
    this.#foreign.add(href);
    if (!/^(gemini|gopher):/i.test(href)) this.omissions.add('otherScheme', href);
    return null;
  }
}

function certificateFacts(site: Site): LintReport['certificate'] {
  const certificate = firstReply(site)?.certificate;
  if (!certificate) return null;
  const { fingerprint, keyFingerprint, notAfter, x509 } = certificate;
  const self_signed = x509.issuer === x509.subject;
  return { fingerprint, key_fingerprint: keyFingerprint, self_signed, expires: formatTime(notAfter) };
}
