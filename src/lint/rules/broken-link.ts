import { statusClass } from '../../formats/gemini-header.js';
import type { LintLink } from '../document.js';
import { endOfRedirects, isLinkedOrRoot } from '../redirects.js';
import { error, type Fault, type Report, type Rule, warning } from '../rule.js';
import type { Destination, Site, Target } from '../site.js';

const FIX = 'Correct the link, or remove it.';
const NO_FILE = error('This link leads to no file.', FIX);
const HIDDEN = error(
  'This link leads to a hidden file, which most servers withhold.',
  'Rename the file so that it does not start with a dot.',
);
const NOT_SERVED = error('The server answers this link with an error.', FIX);
const ENDLESS = error('This link leads to redirects that no client follows to their end.', FIX);
const BAD_REDIRECT = error('This link leads to a redirect that has no usable target.', 'Correct the redirect.');
const LOOKS_LIKE_HOST =
  /^(?:[a-z\d-]+\.)+(?!gmi|txt|xml|png|jpe?g|gif|pdf|html?|md|gz|zip)[a-z]{2,}(?::\d+)?\/|^www\./i;

export const brokenLink: Rule = {
  name: 'broken-link',
  reason: 'A link that leads nowhere stops a reader.',
  site(site, report) {
    for (const target of site.targets.values()) {
      if (!isLinkedOrRoot(site, target)) continue;
      const end = endOfRedirects(site, target);
      const fault = end ? faultOf(end.destination) : ENDLESS;
      // Another site's pages are not the owner's to mend, and should not fail their build.
      if (fault) reportLinks(site, target, (end ?? target).isOwn ? fault : { ...fault, severity: 'warning' }, report);
    }
  },
};

function faultOf(destination: Destination): Fault | null {
  if (destination.kind === 'no-file') return destination.isHidden ? HIDDEN : NO_FILE;
  if (destination.kind === 'failed') {
    const { code, kind, message } = destination.error;
    if (code === 'ROBOTS_UNAVAILABLE') return null;
    const isLasting = kind !== 'connection';
    return (isLasting ? error : warning)(
      `This link could not be followed. ${message}`,
      'Check that the server answers it.',
    );
  }
  if (destination.kind !== 'refused') return null;
  const { status } = destination;
  if (status === null) return NOT_SERVED;
  if (statusClass(status) === 'redirect') return BAD_REDIRECT;
  if (statusClass(status) === 'temporary')
    return warning(
      `This link is answered with status ${status}, a temporary failure.`,
      "Look in the server's log for the cause.",
    );
  const meaning = { 51: ': not found', 52: ': gone' }[status] ?? '';
  return error(`This link is answered with status ${status}${meaning}.`, FIX);
}

function reportLinks({ folder }: Site, { url, links }: Target, fault: Fault, report: Report): void {
  const [first] = links;
  if (!first) {
    report(
      { ...fault, message: fault.message.replace('his link', 'his URL'), fix: 'Check the URL.' },
      { at: url.href },
    );
    return;
  }
  // A template's relative link is one cause, although it leads somewhere else from each folder.
  const isWrittenAlike = links.every(({ reference }) => reference === first.reference);
  const replacement = folder?.likelyMeant(first) ?? withScheme(first);
  const details = { evidence: first.reference, replacement, cause: isWrittenAlike ? first.reference : url.href };
  for (const link of links) report(fault, link, details);
}

function withScheme({ reference, type }: LintLink): string | undefined {
  return !type && LOOKS_LIKE_HOST.test(reference) ? `gemini://${reference}` : undefined;
}
