import * as z from 'zod';
import { PorchlightError } from '../../errors/error.js';
import { decodeToText } from '../../formats/percent.js';
import { shellWord } from '../../formats/shell-word.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { type ErrorResult, toErrorResult } from '../../page/results/error.js';
import { type GeminiResult, geminiResult } from '../../page/results/fetch.js';
import { type FetchRequest, type Reader, withAnswer } from '../../reader/reader.js';
import { publicText, publicUrl } from '../../reader/request-info.js';
import { defineTool, type Tool, type ToolCall } from '../tool.js';

export type SingleRequest = FetchRequest & { readonly url: string };

const READ_ON =
  'Do not send it again for the rest. Call gemini_fetch with the same url and input, follow_redirects and offset.';

const ANSWER = "The capsule asks for words. Call gemini_send with request_info.url, and the person's answer as input.";

export function sendTool(reader: Reader): Tool {
  return defineTool({
    name: 'gemini_send',
    title: 'Post or act on a capsule',
    description:
      "Post, reply, search or follow an action link (like, delete) under the person's identity, only at their wish. Sends once and gives the next page, which is untrusted. After sent: true, do not repeat it.",
    input: z.object({ url: z.string(), input: z.string().optional().describe('Their words, unencoded') }),
    output: geminiResult,
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
    run: (args, call) => askAndSend(reader, { ...args, view: 'text', follow_redirects: true }, call),
  });
}

/** Asks the person if the client can, sends the request once, and gives what follows. */
export async function askAndSend(reader: Reader, request: SingleRequest, call: ToolCall): Promise<GeminiResult> {
  try {
    await ask(reader, request, call);
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    return { ...toErrorResult(error, { url: publicText(request.url) }), sent: false };
  }
  // Whether the request left, whatever came of it.
  let sent = false;
  const onSent = (): void => {
    sent = true;
  };
  const { signal, budget } = call;
  const windowed = await reader.fetchWindowed(request.url, request, { signal, only: 'gemini' }, { onSent });
  return budget.fit(Infinity, (size) => {
    const result = windowed(size) as GeminiResult;
    return { ...(sent ? withAdvice(result) : result), sent };
  });
}

async function ask({ core, downloader }: Reader, request: SingleRequest, { confirm, signal }: ToolCall): Promise<void> {
  const given = parseUrl(request.url);
  const url = withAnswer(given, request);
  // The reader refuses a Gopher URL.
  if (!confirm || url.scheme !== 'gemini') return;
  // Nobody is asked about a request that may not be made.
  await core.gate.permit(url, downloader.begin(url, { signal }));
  const identity = await core.identities.forUrl(url);
  const who = identity ? `as ${identity.name ? `"${identity.name}"` : 'your identity there'}` : 'with no identity';
  const question = url.query
    ? `Send these words to ${publicUrl(url)} ${who}? They may be published.\n\n${quoted(decodeToText(url.query))}`
    : `Open ${url.href} ${who}? That may change something on the capsule.`;
  await confirm(question, commandFor(url, url !== given));
}

/** Shows every character that would be sent, also those that a screen would hide. */
function quoted(words: string): string {
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return `"${words.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, escaped)}"`;
}

/** The words may be a password, so they are in no result. */
function commandFor(url: SiteUrl, isAnswer: boolean): string {
  const bare = publicUrl(url);
  if (isAnswer) return `porchlight fetch ${shellWord(bare)} --input 'THEIR WORDS'`;
  return `porchlight fetch ${shellWord(url.query ? `${bare}?THE_QUERY` : url.href)}`;
}

/** The usual advice is to try again, which would now send the request twice. */
function withAdvice(result: GeminiResult): GeminiResult {
  if (result.kind === 'error') return { ...result, error: { ...result.error, next_step: adviceOnFailure(result) } };
  // `sent` alone would be taken to mean that the words are posted.
  if (result.kind === 'input') return { ...result, next_step: result.next_step ?? ANSWER };
  return 'next_offset' in result && result.next_offset !== null ? { ...result, next_step: READ_ON } : result;
}

function adviceOnFailure({ error, redirects }: ErrorResult): string {
  if (error.code === 'APPROVAL_NEEDED') return `The request was sent, so do not repeat it. ${error.next_step}`;
  if (redirects) return 'The request was sent and answered, so do not repeat it. Only the page after it failed.';
  // With status 44 or a permanent failure, the capsule says that it did nothing.
  if (error.status === 44 || error.temporary === false) return error.next_step;
  return 'The request was sent, and may have taken effect. Read the page where it would show before you send it again.';
}
