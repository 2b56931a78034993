import type { WarcEntry, WarcFields } from '../../formats/warc-reader.js';

interface Segmented {
  readonly record: number;
  readonly fields: WarcFields;
  readonly blocks: Buffer[];
  bytes: number;
}

/**
 * Numbers a file's records from 1, and joins a segmented record with the continuations that follow it. One whose end
 * does not come is marked as truncated.
 */
export async function* wholeRecords(
  entries: AsyncIterable<WarcEntry>,
  maxBytes: number,
): AsyncGenerator<[record: number, entry: WarcEntry]> {
  let record = 0;
  let open: Segmented | null = null;
  for await (const entry of entries) {
    record++;
    if (entry.fault) yield [record, entry];
    else if (entry.fields.get('warc-segment-number') === '1') {
      if (open) yield joined(open, false, maxBytes);
      open = { record, fields: entry.fields, blocks: [entry.block], bytes: entry.block.length };
    } else if (open && isNextSegment(open, entry.fields)) {
      open.bytes += entry.block.length;
      open.blocks.push(open.bytes > maxBytes ? Buffer.alloc(0) : entry.block);
      // Only the last segment has this field.
      const total = entry.fields.get('warc-segment-total-length');
      if (total === undefined) continue;
      yield joined(open, Number(total) === open.bytes && !entry.fields.has('warc-truncated'), maxBytes);
      open = null;
    } else yield [record, entry];
  }
  if (open) yield joined(open, false, maxBytes);
}

function isNextSegment(open: Segmented, fields: WarcFields): boolean {
  const isOfIt = fields.get('warc-segment-origin-id') === open.fields.get('warc-record-id');
  return isOfIt && Number(fields.get('warc-segment-number')) === open.blocks.length + 1;
}

function joined(open: Segmented, isWhole: boolean, maxBytes: number): [number, WarcEntry] {
  const { record, blocks, bytes } = open;
  const fields = new Map(open.fields);
  // That digest was of the first segment alone. Without it, the payload's digest is checked.
  fields.delete('warc-block-digest');
  if (!isWhole) fields.set('warc-truncated', 'unspecified');
  return [record, bytes > maxBytes ? { fields, fault: 'too_large' } : { fields, block: Buffer.concat(blocks) }];
}
