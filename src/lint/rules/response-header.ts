import { type GeminiHeader, statusClass } from '../../formats/gemini-header.js';
import { parseMediaType } from '../../formats/media-type.js';
import { advice, type Fault, type Rule, warning } from '../rule.js';
import { ownTargets } from '../site.js';

const SHAPE = 'Send two digits, one space, the text, then CR LF.';
const BARE_LF = warning('The header does not end in CR LF, and strict clients wait for ever or refuse it.', SHAPE);
const SPACING = warning('The header has a tab, a byte order mark or a second space around its status.', SHAPE);
const CONTROL = warning('The header holds a control character, or is not UTF-8.', 'Send plain UTF-8 text.');
const TOO_LONG = warning(
  "The header's text is longer than 1,024 bytes, at which older clients hang up.",
  'Shorten it.',
);
const UNDEFINED = warning('This status is not one that Gemini defines.', 'Send the nearest one that it does.');
const NO_TYPE = warning('The success header names no media type.', 'Send one, such as "20 text/gemini".');
const BAD_TYPE = warning('The text of this success header is not a media type.', 'Send one, such as "20 text/gemini".');
const NO_TEXT = warning('A prompt or a redirect needs text after its status.', SHAPE);
const BAD_LANG = warning(
  'The lang parameter is not a list of language tags.',
  'Write tags such as en or pt-BR, with commas between.',
);
const STRAY_BODY = warning(
  'A body follows a status that has none, and clients will not show it.',
  "Put the message in the header's text.",
);
const NO_SECONDS = advice(
  'Status 44 comes without a number, so older crawlers do not know how long to wait.',
  'Send the seconds, as in "44 60".',
);
const UNREADABLE = warning('The reply does not start with a valid header.', SHAPE);
const DEFINED = new Set([10, 11, 20, 30, 31, 40, 41, 42, 43, 44, 50, 51, 52, 53, 59, 60, 61, 62]);
const LANGUAGE = /^([a-z]{2,3}|[xi](?=-))(-[a-z\d]{1,8})*$/i;

export const responseHeader: Rule = {
  name: 'response-header',
  document({ at, reply }, _site, report) {
    if (!reply?.header) return;
    const evidence = JSON.stringify(reply.header.raw.toString());
    for (const fault of faultsOf(reply.header)) if (fault) report(fault, { at }, { evidence });
    if (statusClass(reply.header.status) !== 'success' && reply.body.toString().trim() !== '')
      report(STRAY_BODY, { at });
  },
  site(site, report) {
    for (const { at, meta } of site.slowDowns) if (!/^\d+$/.test(meta)) report(NO_SECONDS, { at }, { evidence: meta });
    for (const { url, destination } of ownTargets(site))
      if (destination.kind === 'failed' && destination.error.kind === 'malformed') report(UNREADABLE, { at: url.href });
  },
};

function faultsOf({ status, meta, raw }: GeminiHeader): (Fault | false)[] {
  const text = raw.toString();
  const kind = statusClass(status);
  const isTooLong = raw.length > 1028 && !text.endsWith('\n');
  const lang = kind === 'success' ? /;\s?lang="?([^";]*)/i.exec(meta)?.[1] : undefined;
  return [
    isTooLong ? TOO_LONG : !text.endsWith('\r\n') && BARE_LF,
    /^(\ufeff|\d\d(\t| \s+\S))/.test(text) && SPACING,
    /[\0-\x1f\x7f-\x9f\ufffd]/.test(meta) && CONTROL,
    !DEFINED.has(status) && UNDEFINED,
    kind === 'success' && (meta === '' || meta.startsWith(';') ? NO_TYPE : !parseMediaType(meta) && BAD_TYPE),
    (kind === 'input' || kind === 'redirect') && meta === '' && NO_TEXT,
    lang !== undefined && !lang.split(',').every((tag) => LANGUAGE.test(tag.trim())) && BAD_LANG,
  ];
}
