import { Readable } from 'node:stream';
import { type JSONRPCMessage, ProtocolErrorCode, type RequestId } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Core } from '../gate/core.js';
import { VERSION } from '../settings/version.js';
import { serverFactory } from './server.js';

const MAX_MESSAGE_BYTES = 10 * 2 ** 20;
const TOO_LONG = `A message was longer than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB, and was refused.`;
/** How much of each end of a refused message is searched for its id. */
const END_BYTES = 512;

/** Serves one client until it closes stdin or `stop` aborts. Calls in progress are cancelled then. */
export async function serveOverStdio(core: Core, stop: AbortSignal): Promise<void> {
  const input = withoutLongLines(process.stdin, (head, tail) => {
    core.log('WARNING', TOO_LONG);
    const error = { code: ProtocolErrorCode.InvalidRequest, message: TOO_LONG };
    // A client that has gone away needs no refusal.
    transport.send({ jsonrpc: '2.0', id: idIn(head, tail), error } as JSONRPCMessage).catch(() => {});
  });
  // The SDK's own limit would end the connection without a word.
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: Infinity });
  // The error's text is left out, as it can quote the request and so an answer to a prompt.
  const onerror = ({ name }: Error): void => core.log('WARNING', 'A message could not be handled', { error: name });
  const connection = serveStdio(serverFactory(core), { transport, onerror });
  core.log('INFO', 'Porchlight is listening', { transport: 'stdio', version: VERSION });
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve).on('error', resolve);
    stop.addEventListener('abort', resolve);
  });
  await connection.close();
  process.stdin.destroy();
}

/** Passes whole lines on. Of one that is too long it keeps only the two ends, for `refuse`. */
function withoutLongLines(source: Readable, refuse: (head: string, tail: string) => void): Readable {
  const lines = new Readable({ read() {} });
  let pieces: Buffer[] = [];
  let length = 0;
  source.once('end', () => lines.push(null));
  source.on('data', (chunk: Buffer) => {
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = chunk.indexOf(0x0a, start) + 1 || chunk.length;
      pieces.push(chunk.subarray(start, end));
      length += end - start;
      const isTooLong = length > MAX_MESSAGE_BYTES;
      if (isTooLong) {
        const held = Buffer.concat(pieces);
        pieces = [Buffer.from(held.subarray(0, END_BYTES)), Buffer.from(held.subarray(-END_BYTES))];
      }
      if (chunk[end - 1] !== 0x0a) break;
      if (isTooLong) refuse(String(pieces[0]), String(pieces[1]));
      else lines.push(withoutByteOrderMark(Buffer.concat(pieces)));
      [pieces, length] = [[], 0];
    }
  });
  return lines;
}

/** Some Windows tools write one before their first message. */
function withoutByteOrderMark(line: Buffer): Buffer {
  return line.toString('utf8', 0, 3) === '\uFEFF' ? line.subarray(3) : line;
}

/** The id stands before or after the long `params`, with only plain members between it and that end of the message. */
function idIn(head: string, tail: string): RequestId | undefined {
  const id = /"id"\s*:\s*(-?\d{1,15}|"[^"\\]*")/.source;
  const found = new RegExp(`^\\s*\\{[^{[]*?${id}`).exec(head) ?? new RegExp(`${id}[^{}[\\]]*\\}\\s*$`).exec(tail);
  const text = found?.[1];
  return text?.startsWith('"') ? text.slice(1, -1) : text === undefined ? undefined : Number(text);
}
