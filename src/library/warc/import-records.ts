import { parseGeminiHeader, statusClass } from '../../formats/gemini-header.js';
import { decodeToBytes } from '../../formats/percent.js';
import { resolvedPath, siteFolderOf } from '../../formats/site.js';
import { DAY_MS, parseIsoTime } from '../../formats/time.js';
import { originOf, type SiteUrl, tryParseUrl, withQuery } from '../../formats/url.js';
import { canonicalDigest, matchesDigest } from '../../formats/warc-digest.js';
import type { WarcEntry, WarcFields } from '../../formats/warc-reader.js';
import { readPage } from '../../page/page.js';
import { INCOMPLETE_REASONS, type Incomplete, type Reply } from '../../page/reply.js';
import { bodyDigest, packBody } from '../archive/body-store.js';
import { captureKindOf } from '../archive/capture.js';
import type { ImportSkipReason } from '../archive/results.js';
import { absenceOf } from '../removal.js';
import { KEPT_AS_FIELD, TRUNCATIONS, UNCONFIRMED_FIELD } from './fields.js';
import type { ImportStage, StagedRecord } from './import-stage.js';

export const RECORD_FAULTS = {
  bad_gzip: 'Its gzip data is damaged.',
  cut_off: 'The file ends in the middle of it.',
  bad_header: 'Its WARC header cannot be read.',
  bad_length: 'Its Content-Length is wrong.',
  bad_digest: 'It does not match its digest.',
  bad_url: 'Its target URL is missing or not valid.',
  bad_date: 'Its date is missing, not valid or in the future.',
  bad_reply: 'It does not begin with a Gemini header.',
} as const;
export type RecordFault = keyof typeof RECORD_FAULTS;

export interface RecordLimits {
  readonly now: number;
  readonly maxBodyBytes: number;
}

/** A capture from the future would hide every later one. This much allows for a clock set to local time. */
const CLOCK_SLACK_MS = DAY_MS;
const REPLY_TYPES = ['response', 'resource', 'revisit'];

/** Sets one record down, or says why not. Requests and metadata are passed over in silence. */
export function stageRecord(
  stage: ImportStage,
  entry: WarcEntry,
  record: number,
  limits: RecordLimits,
): RecordFault | ImportSkipReason | null {
  const { fields } = entry;
  const type = fields.get('warc-type')?.toLowerCase();
  if (!type) return entry.fault ?? 'bad_header';
  if (type === 'continuation') return entry.fault ?? 'no_original';
  if (!REPLY_TYPES.includes(type)) return entry.fault === 'too_large' ? null : (entry.fault ?? null);
  const target = fields.get('warc-target-uri') ?? '';
  const url = tryParseUrl(target);
  if (!url) return entry.fault ?? (/^<?(?!gemini:|gopher:)[a-z][\w+.-]*:/i.test(target) ? 'other_protocol' : 'bad_url');

  const at = parseWarcDate(fields.get('warc-date'));
  const isDated = at !== null && at <= limits.now + CLOCK_SLACK_MS;
  const known = describeRecord(fields, url, record, isDated ? at : limits.now);
  const staged = entry.fault ?? (isDated ? stageReply(stage, known, url, entry, type, limits) : 'bad_date');
  if (staged && staged !== 'not_a_page' && known.rulesFor) stage.put(known);
  return staged;
}

/** A record that is damaged past naming was most likely the response to the request before it, which may be a no. */
export function withLikelyTarget(entry: WarcEntry, previous: WarcFields | null): WarcEntry {
  if (!entry.fault || entry.fields.size > 0 || previous?.get('warc-type') !== 'request') return entry;
  return { fault: entry.fault, fields: new Map([...previous, ['warc-type', 'response']]) };
}

/** Null for a reply that says nothing of the page. */
export function stagedKindOf(reply: Reply): StagedRecord['kind'] | null {
  const status = reply.header?.status ?? 20;
  if (status === 52) return 'gone';
  if (statusClass(status) === 'input') return 'prompt';
  const kind = captureKindOf(reply);
  return kind === 'missing' && !absenceOf(readPage(reply)) ? null : kind;
}

/** Kennedy's payload is the body, and mozz-archiver's the whole reply. */
export function isPayloadOf(digest: string, header: Buffer | null, body: Buffer): boolean {
  return matchesDigest(body, digest) || (header !== null && matchesDigest(Buffer.concat([header, body]), digest));
}

/** A date may be as short as a year, and then means its start. */
function parseWarcDate(text = ''): number | null {
  return parseIsoTime(/^\d{4}(-\d\d)?$/.test(text) ? `${text}-01-01`.slice(0, 10) : text);
}

function describeRecord(fields: WarcFields, url: SiteUrl, record: number, at: number): StagedRecord {
  const folder = siteFolderOf(url);
  // Kennedy names itself in a query. The server answers with the file all the same.
  const isRobots = resolvedPath(url) === `${decodeToBytes(folder)}robots.txt`;
  const said = fields.get(KEPT_AS_FIELD.toLowerCase());
  // Our own export carries the rules in force apart from any old versions of robots.txt that were saved as pages.
  const isRules = isRobots && said !== 'copy' && said !== 'version';
  return {
    record,
    url: url.href,
    at,
    kind: 'unreadable',
    header: null,
    digest: '',
    incomplete: incompleteOf(fields),
    keptAs: said === 'copy' || (said === 'rules' && isRules) ? said : 'version',
    rulesFor: isRules ? originOf(url) + folder : null,
    recordId: null,
    payloadDigest: null,
    originalUrl: null,
    originalAt: null,
  };
}

function stageReply(
  stage: ImportStage,
  known: StagedRecord,
  url: SiteUrl,
  { fields, block }: { fields: WarcFields; block: Buffer },
  type: string,
  { maxBodyBytes }: RecordLimits,
): RecordFault | ImportSkipReason | null {
  const { rulesFor, incomplete } = known;
  const payloadDigest = canonicalDigest(fields.get('warc-payload-digest'));
  const { header, body } = splitReply(url, block, type === 'resource' ? fields.get('content-type') : undefined);
  if (type === 'revisit') {
    stage.put({ ...known, kind: 'revisit', header: header?.raw ?? null, payloadDigest, ...originalNamedIn(fields) });
    return null;
  }
  if (url.scheme === 'gemini' && !header) return 'bad_reply';
  if (body.length > maxBodyBytes && !rulesFor) return 'too_large';

  // The payload digest of a truncated record may be of more than it holds.
  const isUnchecked = payloadDigest && !fields.has('warc-block-digest') && !incomplete;
  if (isUnchecked && !isPayloadOf(payloadDigest, header?.raw ?? null, body)) return 'bad_digest';
  const kind = stagedKindOf({ url: rulesFor ? withQuery(url, null) : url, header, body, incomplete });
  if (!kind) return passOver(stage, known, header);
  const digest = bodyDigest(body);
  stage.bodies.put(digest, () => packBody(body));
  const names = { recordId: fields.get('warc-record-id') ?? null, payloadDigest: payloadDigest ?? digest };
  stage.put({ ...known, kind, header: header?.raw ?? null, digest, ...names });
  return null;
}

/** A failure is no page. For a robots.txt it still tells whether the owner's wishes are known. */
function passOver(stage: ImportStage, known: StagedRecord, header: Reply['header']): 'not_a_page' {
  const isTemporary = !header || statusClass(header.status) === 'temporary';
  if (known.rulesFor) stage.put({ ...known, kind: isTemporary ? 'unreadable' : 'refused' });
  return 'not_a_page';
}

function originalNamedIn(fields: WarcFields): Pick<StagedRecord, 'recordId' | 'originalUrl' | 'originalAt'> {
  return {
    recordId: fields.get('warc-refers-to') ?? null,
    originalUrl: tryParseUrl(fields.get('warc-refers-to-target-uri') ?? '')?.href ?? null,
    originalAt: parseWarcDate(fields.get('warc-refers-to-date')),
  };
}

/** Tools made for HTTP can hold a Gemini page only as a resource, which has a media type and no header line. */
function splitReply(url: SiteUrl, block: Buffer, resourceType: string | undefined): Pick<Reply, 'header' | 'body'> {
  if (url.scheme === 'gopher') return { header: null, body: block };
  const isBare = resourceType !== undefined && !/^application\/gemini/i.test(resourceType);
  try {
    const header = parseGeminiHeader(isBare ? Buffer.from(`20 ${resourceType}\r\n`) : block);
    return { header, body: isBare ? block : block.subarray(header.raw.length) };
  } catch {
    return { header: null, body: block };
  }
}

function incompleteOf(fields: WarcFields): Incomplete | null {
  const why = fields.get('warc-truncated')?.toLowerCase();
  if (!why) return fields.has(UNCONFIRMED_FIELD.toLowerCase()) ? 'unconfirmed' : null;
  return INCOMPLETE_REASONS.find((reason) => TRUNCATIONS[reason] === why) ?? 'disconnect';
}
