import { itemTypeName } from '../formats/gopher-types.js';
import { parseUrl } from '../formats/url.js';
import { type LintDocument, UNKNOWN_HOST } from './document.js';
import { documentOfFile } from './folder/files.js';
import { asMap } from './folder/maps.js';
import { LintRun, RULES } from './lint-run.js';
import type { LintReport } from './report.js';
import { linkHost } from './rules/link-host.js';
import { Site } from './site.js';

const DRAFT = 'draft';
const NOT_CHECKED = {
  what: 'Whether its links lead anywhere',
  why: 'Links were not checked, nor robots.txt and the server: a draft is judged by its text alone.',
};
/** They would report as missing what a draft does not come with. Only a link's host can be judged from its text. */
const SITE_RULES = RULES.filter((rule) => !rule.document && rule !== linkHost).map(({ name }) => name);

/** Checks gemtext, a gophermap or an XML feed that is not published yet. It makes no request and reads no file. */
export function checkDraft(text: string, now: number): LintReport {
  const document = documentOfDraft(Buffer.from(text));
  const site = new Site(parseUrl(`gemini://${UNKNOWN_HOST}/`), DRAFT, now);
  if (document.gophermap) site.scheme = 'gopher';
  const run = new LintRun(site, { ignore: SITE_RULES, withoutFlags: true });
  run.read(document);
  const report = run.finish();
  return { ...report, robots: [], not_checked: [NOT_CHECKED, ...report.not_checked] };
}

function documentOfDraft(body: Buffer): LintDocument {
  const asFile = (name: string): LintDocument =>
    documentOfFile(DRAFT, parseUrl(`gemini://${UNKNOWN_HOST}/${name}`), { body, isCut: false });
  const page = asFile('draft.gmi');
  return isGophermap(page) ? asMap(asFile('gophermap'), 'gophermap') : page;
}

/** Whether more of its lines, outside preformatted blocks, read as menu items than as gemtext links or headings. */
function isGophermap({ lines }: LintDocument): boolean {
  const items = lines.filter(
    ({ type, content }) => type === 'text' && content.includes('\t') && itemTypeName(content.charAt(0)),
  );
  return items.length > lines.filter(({ type }) => type === 'link' || type === 'heading').length;
}
