import { createHash, randomUUID } from 'node:crypto';

/** Those that are null or false are left out. */
export type WrittenFields = Readonly<Record<string, string | null | false>>;

const RECORD_END = Buffer.from('\r\n\r\n');

export function newRecordId(): string {
  return `<urn:uuid:${randomUUID()}>`;
}

/** One WARC 1.1 record. Its length and block digest are added here. */
export function warcRecord(fields: WrittenFields, ...block: Buffer[]): Buffer {
  const hash = createHash('sha256');
  for (const part of block) hash.update(part);
  const length = block.reduce((sum, part) => sum + part.length, 0);
  let header = 'WARC/1.1\r\n';
  for (const [name, value] of Object.entries(fields)) if (value) header += `${name}: ${value}\r\n`;
  header += `WARC-Block-Digest: sha256:${hash.digest('hex')}\r\nContent-Length: ${length}\r\n\r\n`;
  return Buffer.concat([Buffer.from(header), ...block, RECORD_END]);
}
