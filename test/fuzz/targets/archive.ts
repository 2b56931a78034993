import { gzipSync } from 'node:zlib';
import { diffLines } from '../../../src/formats/line-diff.js';
import { canonicalDigest } from '../../../src/formats/warc-digest.js';
import { readWarc } from '../../../src/formats/warc-reader.js';
import { warcRecord } from '../../../src/formats/warc-writer.js';
import { parseMoment } from '../../../src/library/archive/moment.js';
import type { FuzzTarget } from '../target.js';

const fields = {
  'WARC-Type': 'response',
  'WARC-Target-URI': 'gemini://example.org/',
  'WARC-Date': '2024-01-01T00:00:00Z',
};
const record = warcRecord(fields, Buffer.from('20 text/gemini\r\n# Quince\n'));

async function countEntries(input: Buffer): Promise<number> {
  let count = 0;
  for await (const _ of readWarc([input], 2 ** 20)) count++;
  return count;
}

export const targets: FuzzTarget[] = [
  { name: 'WARC', samples: [record, 'WARC/1.0\nContent-Length:\n 2\n\nhi\n\n'], parse: countEntries },
  { name: 'gzipped WARC', samples: [Buffer.concat([gzipSync(record), gzipSync(record)])], parse: countEntries },
  {
    name: 'WARC digest',
    samples: ['sha1:R5HBAWL54A42TXG7GFOUE2LPSQ5MF7J6', `sha256:${'ab'.repeat(32)}`],
    parse: (input) => canonicalDigest(String(input)),
  },
  {
    name: 'moment',
    samples: ['2024-01-01', '2024-01-01T12:00:00.5+02:00'],
    parse: (input) => parseMoment(String(input)),
  },
  {
    name: 'line diff',
    samples: ['a\nb\nc\nd\na\nc\nx\nd\n'],
    parse(input) {
      const lines = String(input).split('\n');
      return diffLines(lines.slice(0, lines.length >> 1), lines.slice(lines.length >> 1));
    },
  },
];
