import { essenceOf } from '../../formats/media-type.js';
import { schemeOf } from '../../formats/resolve-link.js';
import { parseSecurityTxt, type SecurityField } from '../../formats/security-txt.js';
import { DAY_MS, dayOf, parseRfc3339 } from '../../formats/time.js';
import { tryParseUrl } from '../../formats/url.js';
import { type LintDocument, sourceOf } from '../document.js';
import { advice, type Fault, type Report, type Rule, warning } from '../rule.js';

const RENEW = 'Write one Expires line, with a time less than a year ahead.';
const MISSING = advice(
  'There is no security.txt, so someone who finds a hole has nobody to tell.',
  'Publish /.well-known/security.txt with a Contact and an Expires line.',
);
const OLD_PLACE = warning(
  'security.txt is only at the root, where few look for it.',
  'Move it to /.well-known/security.txt.',
);
const WRONG_TYPE = warning(
  'security.txt is not served as text/plain.',
  'Have the server send "20 text/plain" for this file.',
);
const NO_CONTACT = warning('security.txt has no Contact.', 'Add a line such as "Contact: mailto:you@example.org".');
const NOT_A_URI = warning('This field must hold a URI.', 'Start it with a scheme, such as mailto: or gemini://.');
const INSECURE = warning('A web address in security.txt must use https.', 'Change http:// to https://.');
const NOT_A_FIELD = warning(
  'This line is neither a field nor a comment.',
  'Write it as "Name: value", or start it with #.',
);
const REPEATED = warning('This field may appear only once.', 'Keep one of them.');
const NO_EXPIRY = warning('security.txt has no Expires.', RENEW);
const BAD_EXPIRY = warning('Expires is not an RFC 3339 time.', RENEW);
const EXPIRED = warning('security.txt has expired, so its readers are told to distrust it.', RENEW);
const FAR_EXPIRY = advice('Expires is more than a year ahead.', RENEW);
const NOT_CANONICAL = warning(
  'No Canonical line names this URL, so readers are told to distrust the file.',
  'Add one that does.',
);
const URI_FIELDS = ['contact', 'acknowledgments', 'canonical', 'encryption', 'hiring', 'policy'];

export const securityTxt: Rule = {
  name: 'security-txt',
  site({ wellKnown, scheme, at, now }, report) {
    if (!wellKnown.has('security.txt')) return;
    const [current, old] = [wellKnown.get('security.txt'), wellKnown.get('old security.txt')].map(ifGenuine);
    const file = current ?? old;
    if (!file) return scheme === 'gemini' ? report(MISSING, { at }) : undefined;
    if (!current) report(OLD_PLACE, file);
    if (file.reply?.header && !isPlainText(file)) report(WRONG_TYPE, file, { evidence: file.reply.header.meta });
    const fields = parseSecurityTxt(sourceOf(file));
    checkFields(file, fields, report);
    checkExpiry(file.at, fields, now, report);
  },
};

/** A server that answers anything sends one of its pages here. */
function ifGenuine(file: LintDocument | null | undefined): LintDocument | null {
  if (!file) return null;
  const hasFields = /^(contact|expires|canonical|encryption|policy|preferred-languages):/im.test(sourceOf(file));
  return !file.reply || hasFields || (file.reply.header && isPlainText(file)) ? file : null;
}

function isPlainText({ page }: LintDocument): boolean {
  return page.kind === 'text' && essenceOf(page.mediaType) === 'text/plain';
}

function checkFields({ at, url, reply }: LintDocument, fields: readonly SecurityField[], report: Report): void {
  const named = (wanted: string): SecurityField[] => fields.filter(({ name }) => name === wanted);
  if (named('contact').length === 0) report(NO_CONTACT, { at });
  for (const { name, value, line } of fields) {
    if (name === '') report(NOT_A_FIELD, { at, line }, { evidence: value });
    if (!URI_FIELDS.includes(name)) continue;
    const replacement = /^[^\s@]+@[^\s@]+$/.test(value) ? `mailto:${value}` : undefined;
    if (!schemeOf(value) || /\s/.test(value))
      report(NOT_A_URI, { at, line }, { evidence: value, replacement, cause: value });
    else if (schemeOf(value) === 'http') report(INSECURE, { at, line }, { evidence: value });
  }
  for (const { line, name } of [...named('expires').slice(1), ...named('preferred-languages').slice(1)])
    report(REPEATED, { at, line }, { cause: name });
  const [first, ...others] = named('canonical');
  const isThis = ({ value }: SecurityField): boolean => tryParseUrl(value)?.href === url.href;
  if (reply && first && ![first, ...others].some(isThis))
    report(NOT_CANONICAL, { at, line: first.line }, { replacement: `Canonical: ${url.href}` });
}

function checkExpiry(at: string, fields: readonly SecurityField[], now: number, report: Report): void {
  const field = fields.find(({ name }) => name === 'expires');
  const replacement = `Expires: ${dayOf(now + 360 * DAY_MS)}T00:00:00Z`;
  const fault = field ? faultOfExpiry(parseRfc3339(field.value), now) : NO_EXPIRY;
  if (fault) report(fault, { at, line: field?.line }, { evidence: field?.value, replacement });
}

function faultOfExpiry(time: number | null, now: number): Fault | null {
  if (time === null) return BAD_EXPIRY;
  if (time < now) return EXPIRED;
  return time > now + 366 * DAY_MS ? FAR_EXPIRY : null;
}
