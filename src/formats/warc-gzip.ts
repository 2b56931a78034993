import { constants, crc32, createInflateRaw, type InflateRaw, inflateRawSync } from 'node:zlib';
import { ByteWindow } from './byte-window.js';

/** Why the unpacked bytes stop short. After `bad_gzip` they go on from the next member that can be read. */
export type GzipBreak = 'bad_gzip' | 'cut_off';

export const GZIP_MAGIC: Buffer = Buffer.from([0x1f, 0x8b, 0x08]);
const TRAILER_BYTES = 8;
/** A member that fits in this much is unpacked in one call, which is many times faster than a stream. */
const SMALL_MEMBER = 256 * 1024;
const MAX_SMALL_OUTPUT = 4 * 2 ** 20;
/** Deflate can swell a thousandfold, and all that one step gives is held at once. */
const STEP = 16 * 1024;

/** Unpacks gzip member by member. Node's own gunzip would give up on the whole file at the first bad one. */
export async function* gunzipMembers(input: ByteWindow): AsyncGenerator<Buffer | GzipBreak, undefined> {
  // Tapes and block devices pad with zeros.
  while (await input.skipWhile((byte) => byte === 0)) {
    await input.fill(SMALL_MEMBER);
    const start = headerLength(input.bytes);
    const small = start && takeSmallMember(input, start);
    if (small) {
      yield small;
      continue;
    }
    const fault = start ? yield* streamMember(input, start) : 'bad_gzip';
    if (fault) yield (await seekMember(input)) ? 'bad_gzip' : fault;
  }
}

/** Null if no gzip header stands at the start. */
function headerLength(bytes: Buffer): number | null {
  const flags = bytes[3] ?? 0xff;
  if (!bytes.subarray(0, 3).equals(GZIP_MAGIC) || flags > 0x1f) return null;
  const head = bytes.subarray(0, 2 ** 17);
  let length = 10;
  if (flags & 4) length += 2 + (head[10] ?? 0) + 256 * (head[11] ?? 0);
  for (const nameOrComment of [8, 16]) {
    if (flags & nameOrComment) length = head.indexOf(0, length) + 1 || head.length;
  }
  return length + (flags & 2);
}

function takeSmallMember(input: ByteWindow, start: number): Buffer | null {
  try {
    const options = { info: true, maxOutputLength: MAX_SMALL_OUTPUT };
    const unpacked: unknown = inflateRawSync(input.bytes.subarray(start, SMALL_MEMBER), options);
    const { buffer, engine } = unpacked as { buffer: Buffer; engine: InflateRaw };
    const end = start + engine.bytesWritten;
    if (!hasTrailer(input.bytes, end, crc32(buffer))) return null;
    input.drop(end + TRAILER_BYTES);
    return buffer;
  } catch {
    return null;
  }
}

/** The last piece waits for the checksum, so a member that fails it never completes its last record. */
async function* streamMember(input: ByteWindow, start: number): AsyncGenerator<Buffer, GzipBreak | null> {
  const inflater = createInflateRaw({ chunkSize: 64 * 1024 });
  const pieces: Buffer[] = [];
  let checksum = 0;
  let onWritten = (_failure?: Error | null): void => {};
  inflater.on('error', (failure) => onWritten(failure));
  inflater.on('data', (piece: Buffer) => {
    checksum = crc32(piece, checksum);
    pieces.push(piece);
  });
  try {
    for (let at = start; ; ) {
      await input.fill(at + STEP + TRAILER_BYTES);
      const step = input.bytes.subarray(at, at + STEP);
      if (step.length === 0) break;
      const before = inflater.bytesWritten;
      const failure = await new Promise((resolve) => {
        onWritten = resolve;
        inflater.write(step, resolve);
      });
      if (failure) return 'bad_gzip';
      while (inflater.read() !== null);
      const used = inflater.bytesWritten - before;
      at += used;
      yield* pieces.splice(0, Math.max(0, pieces.length - 2));
      if (used < step.length) {
        if (input.bytes.length < at + TRAILER_BYTES) break;
        if (!hasTrailer(input.bytes, at, checksum)) return 'bad_gzip';
        input.drop(at + TRAILER_BYTES);
        yield* pieces;
        return null;
      }
      // Damaged data can run on past the start of the next member, so some of what was read stays in view.
      const spare = at > 2 * SMALL_MEMBER ? at - SMALL_MEMBER : 0;
      input.drop(spare);
      at -= spare;
    }
    // What a cut-off member gave is sound, unless it only seems cut off because it swallowed the members after it.
    if (!(await seekMember(ByteWindow.over(input.bytes)))) yield* pieces;
    return 'cut_off';
  } finally {
    inflater.destroy();
  }
}

function hasTrailer(bytes: Buffer, at: number, checksum: number): boolean {
  return bytes.length >= at + TRAILER_BYTES && bytes.readUInt32LE(at) === checksum;
}

/** Moves past the start of the view, to the next member that begins with a WARC record. */
async function seekMember(input: ByteWindow): Promise<boolean> {
  while ((await input.skip(1)) && (await input.seek(GZIP_MAGIC))) {
    await input.fill(2048);
    const head = input.bytes.subarray(0, 2048);
    try {
      const data = head.subarray(headerLength(head) ?? head.length).subarray(0, 512);
      if (inflateRawSync(data, { finishFlush: constants.Z_SYNC_FLUSH }).toString('latin1', 0, 5) === 'WARC/')
        return true;
    } catch {
      // These three bytes were only chance.
    }
  }
  return false;
}
