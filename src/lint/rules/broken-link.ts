import { statusClass } from '../../formats/gemini-header.js';
import { decodeToText, encodePath, utf8Bytes } from '../../formats/percent.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { INDEX_FILES, siteUrlAt } from '../../formats/site.js';
import type { Destination } from '../destination.js';
import { type LintLink, mendLink } from '../document.js';
import type { Guess } from '../likely-path.js';
import { type Diagnosis, diagnose, referenceTo, type SharedCause } from '../link-causes.js';
import { error, type Fault, type FindingDetails, type Report, type Rule, warning } from '../rule.js';
import { endOfRedirects, isLinkedOrRoot, ownTargets, type Site, type Target } from '../site.js';

/** Says what is wrong with a link, or with the URL that the run began at. */
type Wording = (subject: 'link' | 'URL') => Fault;

const fixFor = (subject: string): string => (subject === 'URL' ? 'Check the URL.' : 'Correct the link, or remove it.');
const worded =
  (predicate: string, severity = error, fix?: string): Wording =>
  (subject) =>
    severity(`This ${subject} ${predicate}`, fix ?? fixFor(subject));

const NO_FILE = worded('leads to no file.');
const HIDDEN = worded(
  'leads to a hidden file, which most servers withhold.',
  error,
  'Rename the file so that it does not start with a dot.',
);
const NOT_SERVED = worded('is answered with an error.');
const ENDLESS = worded('leads to redirects that no client follows to their end.');
const BAD_REDIRECT = worded('leads to a redirect that has no usable target.', error, 'Correct the redirect.');
const UNREADABLE = worded(
  'leads to a file or folder that cannot be read, or through a symbolic link that leads nowhere.',
  error,
  'Repoint the symbolic link, or change the permissions. The links themselves may be right.',
);
const ODD_SPACE = error(
  'A no-break or full-width space does not end a link, so the label is taken for part of its URL.',
  'Put a plain space before the label.',
);
const SHARED: Readonly<Record<SharedCause['kind'], Fault>> = {
  mistake: error(
    'These links miss their pages by the same mistake.',
    'Correct them, or the template or script that writes them.',
  ),
  folder: error(
    'These links lead into a folder in which nothing can be found.',
    'Restore the folder, or remove the links.',
  ),
  pattern: error(
    'These links follow a pattern of names that no file in their folder has.',
    'Make the files, or correct the template or script that writes the links.',
  ),
};
const NAMES_A_VERSION =
  /markdown|source|html|download|browser|\b(md|web|www|raw|plain|brut|fonte|fuente|original|versi[oó]ne?)\b|quell(text|code)|исходн|источник|ソース|源[码碼代文]/i;
const LOOKS_LIKE_HOST =
  /^(?:[a-z\d-]+\.)+(?!gmi|txt|xml|png|jpe?g|gif|pdf|html?|md|gz|zip)[a-z]{2,}(?::\d+)?\/|^www\./i;

export const brokenLink: Rule = {
  name: 'broken-link',
  site(site, report) {
    const diagnoses = diagnose(site, ownTargets(site).filter(isMissing));
    for (const target of site.targets.values()) {
      if (!isLinkedOrRoot(site, target)) continue;
      const end = endOfRedirects(site, target);
      const wording = end ? wordingFor(end.destination) : ENDLESS;
      if (!wording) continue;
      if (target.links.length === 0) report(wording('URL'), { at: target.url.href });
      else reportLinks(site, target, end ?? target, wording('link'), diagnoses.get(target), report);
    }
  },
};

function isMissing({ destination, links }: Target): boolean {
  if (links.length === 0) return false;
  if (destination.kind === 'no-file') return !destination.isHidden;
  return destination.kind === 'refused' && (destination.status ?? 51) === 51;
}

function wordingFor(destination: Destination): Wording | null {
  if (destination.kind === 'no-file') return destination.isHidden ? HIDDEN : NO_FILE;
  if (destination.kind === 'unreadable') return UNREADABLE;
  if (destination.kind === 'failed') {
    const { code, kind, message } = destination.error;
    if (code === 'ROBOTS_UNAVAILABLE') return null;
    const severity = kind === 'connection' ? warning : error;
    return worded(`could not be followed. ${message}`, severity, 'Check that the server answers it.');
  }
  if (destination.kind !== 'refused') return null;
  const { status } = destination;
  if (status === null) return NOT_SERVED;
  if (statusClass(status) === 'redirect') return BAD_REDIRECT;
  if (statusClass(status) === 'temporary')
    return worded(
      `is answered with status ${status}, a temporary failure.`,
      warning,
      "Look in the server's log for the cause.",
    );
  return worded(`is answered with status ${status}${{ 51: ': not found', 52: ': gone' }[status] ?? ''}.`);
}

function reportLinks(
  site: Site,
  target: Target,
  end: Target,
  single: Fault,
  { guess, shared }: Diagnosis = { guess: null, shared: null },
  report: Report,
): void {
  // Another site's pages are not the owner's to mend, and should not fail their build.
  const fault: Fault = shared ? SHARED[shared.kind] : end.isOwn ? single : { ...single, severity: 'warning' };
  const cause = shared ? { cause: shared.text, showsCause: true } : causeOf(end.links.length > 0 ? end : target);
  const orphans = guess && { explains: filesAt(site, guess.path).map((at) => ({ rule: 'orphan-page', at })) };
  const remedyFor = remedies(site, guess);
  for (const link of target.links) {
    const evidence = link.reference;
    const parted = fault.severity === 'error' ? partedFromLabel(site, link) : null;
    if (parted) report(ODD_SPACE, link, { evidence, ...parted });
    else report(fault, link, { evidence, ...remedyFor(link), ...cause, ...orphans });
  }
}

/** The remedy for a link that would work if it ended at its first odd space; null for any other. */
function partedFromLabel({ folder }: Site, link: LintLink): FindingDetails | null {
  const [head = '', label] = link.type ? [] : link.reference.split(/\s+/);
  if (!label || !folder?.serves(resolveLink(link.from, head))) return null;
  const replacement = link.reference.replace(/\s+/, ' ');
  // In `photos 2024.gmi` the space may be part of a name, although there is a folder called photos.
  const mend = /(\.\w*|\/)$/.test(head) ? mendLink(link, replacement) : undefined;
  return { replacement, mend, explains: [{ ...link, rule: 'link-syntax' }] };
}

function causeOf({ url, links, destination }: Target): FindingDetails {
  if (destination.kind === 'unreadable') {
    const { location } = destination.entry;
    return { cause: location, showsCause: true, explains: [{ rule: 'unreadable-file', at: location }] };
  }
  // A template's relative link is one cause, although it leads somewhere else from each folder.
  const reference = links[0]?.reference;
  return { cause: links.every((link) => link.reference === reference) ? reference : url.href };
}

/** Gives what to write for each link to one missing page. */
function remedies(site: Site, guess: Guess | null): (link: LintLink) => FindingDetails {
  const pagesWithIt = guess?.certainty === 'unless-another-version' ? pagesThatHave(site, guess.path) : null;
  return (link) => {
    const { reference, type, label } = link;
    const wholeUrl = type ? undefined : /^\.?\/((?:https?|gemini|gopher):\/\/\w.*)/.exec(reference)?.[1];
    if (wholeUrl) return { replacement: wholeUrl, mend: mendLink(link, wholeUrl) };
    const isCertain =
      guess?.certainty === 'certain' || (pagesWithIt?.has(link.at) === false && !NAMES_A_VERSION.test(label ?? ''));
    if (!type && !isCertain && LOOKS_LIKE_HOST.test(reference)) return { replacement: `gemini://${reference}` };
    if (!guess || !` ${label}`.startsWith(guess.labelPart)) return {};
    const replacement = referenceTo(guess.path, link);
    return { replacement, mend: isCertain ? mendLink(link, replacement, guess.labelPart) : undefined };
  };
}

/** The page itself, and those that link to it already. Another link on one of them is for something else. */
function pagesThatHave(site: Site, path: string): Set<string> {
  const links = site.targets.get(siteUrlAt(site.root, encodePath(utf8Bytes(path))).href)?.links ?? [];
  return new Set([...filesAt(site, path), ...links.map(({ at }) => at)]);
}

/** The page that was meant, which nothing else may link to. */
function filesAt({ folder, root }: Site, path: string): string[] {
  const name = path.slice(decodeToText(root.path).length);
  const names = name.endsWith('/') ? INDEX_FILES.map((index) => name + index) : [name];
  return names.flatMap((each) => folder?.entryAt(each)?.location ?? []);
}
