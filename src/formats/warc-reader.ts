import { ByteWindow } from './byte-window.js';
import { canonicalDigest, matchesDigest } from './warc-digest.js';
import { GZIP_MAGIC, type GzipBreak, gunzipMembers } from './warc-gzip.js';

/** By name in lower case. */
export type WarcFields = ReadonlyMap<string, string>;

export type WarcFault = GzipBreak | 'bad_header' | 'bad_length' | 'bad_digest' | 'too_large';

/** A record, or what stood in the place of one. `fields` is empty where even they could not be read. */
export type WarcEntry = { readonly fields: WarcFields } & (
  | { readonly block: Buffer; readonly fault?: undefined }
  | { readonly fault: WarcFault }
);

const RECORD_START = Buffer.from('WARC/1.');
const MAX_HEADER_BYTES = 64 * 1024;
/** Beyond this a length is taken for damage, and not as leave to skip the rest of the file. */
const MAX_BELIEVABLE_LENGTH = 2 ** 32;
const NO_FIELDS: WarcFields = new Map();

/** Reads WARC 1.0 or 1.1, plain or gzipped, one record at a time. After damage it goes on with the next record. */
export async function* readWarc(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  maxBlockBytes: number,
): AsyncGenerator<WarcEntry> {
  const source = (async function* () {
    yield* chunks;
  })();
  try {
    const file = new ByteWindow(async () => (await source.next()).value ?? null);
    await file.fill(MAX_HEADER_BYTES);
    yield* isGzipped(file.bytes) ? packedRecords(file, maxBlockBytes) : records(file, maxBlockBytes);
  } finally {
    await source.return();
  }
}

/** The first member may be the damaged one, so any member will do if no plain record comes before it. */
function isGzipped(start: Buffer): boolean {
  const [member, record] = [start.indexOf(GZIP_MAGIC), start.indexOf(RECORD_START)];
  return member >= 0 && (record < 0 || member < record);
}

async function* packedRecords(file: ByteWindow, maxBlockBytes: number): AsyncGenerator<WarcEntry> {
  const members = gunzipMembers(file);
  for (;;) {
    const stretch: { endedBy?: GzipBreak } = {};
    const unpacked = new ByteWindow(async () => {
      const { value } = await members.next();
      if (typeof value !== 'string') return value ?? null;
      stretch.endedBy = value;
      return null;
    });
    // A record that the break cut short is the same damage, and is reported once.
    let fields = NO_FIELDS;
    for await (const entry of records(unpacked, maxBlockBytes)) {
      if (entry.fault === 'cut_off' && stretch.endedBy) fields = entry.fields;
      else yield entry;
    }
    if (!stretch.endedBy) return;
    yield { fields, fault: stretch.endedBy };
  }
}

async function* records(input: ByteWindow, maxBlockBytes: number): AsyncGenerator<WarcEntry> {
  while (await input.skipWhile(isFiller)) {
    const entry = await takeRecord(input, maxBlockBytes);
    const { fields, fault } = entry;
    if (!fault || fault === 'bad_digest' || fault === 'too_large') yield entry;
    else if (await input.seek(RECORD_START)) yield { fields, fault: fault === 'cut_off' ? 'bad_length' : fault };
    else yield { fields, fault: fields.size === 0 ? 'cut_off' : fault };
  }
}

/** Blank lines, padding, and the bytes of a byte-order mark. */
function isFiller(byte: number): boolean {
  return byte <= 0x20 || byte === 0xef || byte === 0xbb || byte === 0xbf;
}

async function takeRecord(input: ByteWindow, maxBlockBytes: number): Promise<WarcEntry> {
  const fields = (await takeHeader(input)) ?? NO_FIELDS;
  const length = fields.get('content-length') ?? '';
  const block = /^\d+$/.test(length) ? await takeBlock(input, Number(length), maxBlockBytes) : 'bad_header';
  if (typeof block === 'string') return { fields, fault: block };
  const digest = canonicalDigest(fields.get('warc-block-digest'));
  return digest && !matchesDigest(block, digest) ? { fields, fault: 'bad_digest' } : { fields, block };
}

/** Null if no whole header is there. Either way the input moves on. */
async function takeHeader(input: ByteWindow): Promise<WarcFields | null> {
  await input.fill(MAX_HEADER_BYTES);
  const head = input.bytes.subarray(0, MAX_HEADER_BYTES);
  const fields = new Map<string, string>();
  let name = '';
  let at = head.subarray(0, 16).indexOf(0x0a) + 1;
  const isRecord = /^WARC\/1\.\d\s*$/.test(head.toString('latin1', 0, at));
  while (isRecord) {
    const end = head.indexOf(0x0a, at);
    const line = head.toString('utf8', at, Math.max(at, end));
    if (end < 0 || line.includes('WARC/1.', line.length - 9)) break;
    at = end + 1;
    if (line === '' || line === '\r') {
      input.drop(at);
      return fields;
    }
    const isFolded = /^[ \t]/.test(line);
    if (!isFolded) name = line.slice(0, Math.max(0, line.indexOf(':'))).toLowerCase();
    const value = line.slice(isFolded ? 0 : line.indexOf(':') + 1).trim();
    fields.set(name, isFolded && fields.get(name) ? `${fields.get(name)} ${value}` : value);
  }
  input.drop(isRecord ? at : 1);
  return null;
}

/** A block whose length is wrong is left in the input, since the next record may lie within it. */
async function takeBlock(input: ByteWindow, length: number, maxBlockBytes: number): Promise<Buffer | WarcFault> {
  if (length > MAX_BELIEVABLE_LENGTH) return 'bad_length';
  if (length > maxBlockBytes) {
    return (await input.fill(maxBlockBytes)) && (await input.skip(length)) ? 'too_large' : 'cut_off';
  }
  await input.fill(length + 16);
  if (input.bytes.length < length) return 'cut_off';
  const following = input.bytes.toString('latin1', length, length + 16);
  if (!/^\r\n\r\n|^[\r\n]*$|^[\r\n]+WARC\//.test(following)) return 'bad_length';
  const block = input.bytes.subarray(0, length);
  input.drop(length);
  return block;
}
