import { cleanLine } from '../formats/clean-text.js';
import { parseRobots } from '../formats/robots.js';
import { formatTime } from '../formats/time.js';
import { originOf, type SiteUrl, tryParseUrl } from '../formats/url.js';
import { hasContent } from '../page/page.js';
import { type Baseline, compareWithBaseline } from './baseline.js';
import { isSelfIndex, type LintDocument, type LintLink } from './document.js';
import { type FaultOccurrence, groupByCause, quote, summaryOf, withoutConsequences } from './findings.js';
import { Omissions } from './omissions.js';
import type { LintReport } from './report.js';
import { accessTable } from './robots/access.js';
import { correctedRobots } from './robots/corrected.js';
import type { Report, Rule } from './rule.js';
import * as everyRule from './rules/index.js';
import { firstReply, type Site, type Target } from './site.js';
import { pathMatcher } from './site-paths.js';

export interface LintOptions {
  /** The names of rules to leave out. */
  readonly ignore?: readonly string[];
  /** Globs for the files or URL paths whose faults are left out. They are still read, and can be linked to. */
  readonly ignorePaths?: readonly string[];
  /** Faults that are known, and are left out. */
  readonly baseline?: Baseline;
  /** Words the report for a reader who has no command line, as on a web page. */
  readonly withoutFlags?: boolean;
  readonly signal?: AbortSignal;
  /** `total` is what is known so far, and may grow. */
  onProgress?(done: number, total: number, at: string): void;
}

export const RULES: readonly Rule[] = Object.values(everyRule);

/** Of one fault in one page or file. A place takes some hundred times the memory of a short line. */
const MAX_REPEATS = 5000;

/** One run of the rules, whatever the source. Of an ordinary page it keeps the links, and not the bytes. */
export class LintRun {
  readonly site: Site;
  readonly omissions = new Omissions();
  readonly #options: LintOptions;
  readonly #reported: FaultOccurrence[] = [];
  readonly #rules: readonly (readonly [Rule, Report])[];
  readonly #foreign = new Set<string>();
  pages = 0;
  inferredBase: SiteUrl | null = null;

  constructor(site: Site, options: LintOptions) {
    this.site = site;
    this.#options = options;
    const rules = RULES.filter(({ name }) => !options.ignore?.includes(name));
    this.#rules = rules.map((rule) => [
      rule,
      (fault, { at, line }, details) => void this.#reported.push({ rule: rule.name, ...fault, at, line, ...details }),
    ]);
  }

  /** Checks a page of the site, and notes its links. */
  read(document: LintDocument): void {
    this.pages++;
    this.check(document);
    this.addLinks(document.links);
    if (document.hasMoreLinks) this.omissions.add('tooManyLinks', document.at);
  }

  addLinks(links: readonly LintLink[]): void {
    for (const link of links) (this.site.targets.get(link.href) ?? this.#newTarget(link.href))?.links.push(link);
  }

  /** Checks a reply whose links are not to be trusted, such as the answer to a probe. */
  check(document: LintDocument): void {
    if (isSelfIndex(document.url) && hasContent(document.page)) this.site.selfIndexes.push(document);
    const counts = new Map<string, number>();
    for (const [rule, report] of this.#rules) {
      rule.document?.(document, this.site, (fault, place, details) => {
        const count = (counts.get(fault.message) ?? 0) + 1;
        counts.set(fault.message, count);
        if (count <= MAX_REPEATS) report(fault, place, details);
        else if (count === MAX_REPEATS + 1) this.omissions.add('repeats', document.at);
      });
    }
  }

  targetAt(url: SiteUrl): Target {
    const { targets, root } = this.site;
    const isOwn = originOf(url) === originOf(root);
    const target = targets.get(url.href) ?? { url, isOwn, links: [], destination: { kind: 'unchecked' } };
    targets.set(url.href, target);
    return target;
  }

  /** Ends the run, and gives each place that is to be reported. */
  occurrences(): { fresh: FaultOccurrence[]; known: number; gone: number } {
    const { site } = this;
    const { ignorePaths = [], baseline } = this.#options;
    for (const [rule, report] of this.#rules) rule.site?.(site, report);
    const isIgnored = pathMatcher(site.at, ignorePaths);
    const all = withoutConsequences(this.#reported.filter(({ at }) => !isIgnored(at)));
    return baseline ? compareWithBaseline(baseline, cleanLine(site.at), all) : { fresh: all, known: 0, gone: 0 };
  }

  finish(): LintReport {
    const { site, omissions, pages, inferredBase } = this;
    const { baseline, withoutFlags = false } = this.#options;
    const { fresh, known, gone } = this.occurrences();
    const findings = groupByCause(fresh);
    const edits = fresh.flatMap(({ at, edit }) => (edit ? { at, edit } : []));
    const corrected = correctedRobots(site, edits);
    const others = site.robots.filter(({ folder }) => folder !== '/');
    const rules = corrected === null ? site.robots : [{ folder: '/', groups: parseRobots(corrected) }, ...others];
    const incomplete = omissions.whyIncomplete(pages === 0 && !site.folder, withoutFlags);
    return {
      kind: 'lint',
      target: cleanLine(site.at),
      pages,
      ...(incomplete && { incomplete }),
      ...(inferredBase && { inferred_base: quote(inferredBase.href) }),
      ...(baseline && { baseline: { known, gone } }),
      findings,
      summary: summaryOf(findings),
      robots: site.robotsError ? [] : accessTable(rules, site.scheme),
      corrected_robots_txt: corrected,
      certificate: certificateFacts(site),
      not_checked: omissions.list(withoutFlags),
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
