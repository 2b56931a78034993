import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { PorchlightError } from '../../errors/error.js';
import { shellWord } from '../../formats/shell-word.js';
import { dayOf } from '../../formats/time.js';
import { type SiteUrl, withDefaultScheme } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { hasContent } from '../../page/page.js';
import { presentStatus } from '../../page/present.js';
import type { RequestInfo } from '../../page/results/common.js';
import type { ViewFields } from '../../page/results/content.js';
import { meansSiteIsDown, toErrorResult } from '../../page/results/error.js';
import type { StatusResult } from '../../page/results/fetch.js';
import { viewOptionsFor } from '../../page/view-request.js';
import { type FetchRequest, Reader, withAnswer } from '../../reader/reader.js';
import { publicUrl } from '../../reader/request-info.js';
import { VIEWS } from '../../settings/table.js';
import { byteSize, typedUrl, wholeNumber } from '../arguments.js';
import type { Command, Invocation } from '../command.js';
import { ask, canAsk } from '../terminal/ask.js';
import { reportFailure } from '../terminal/failure.js';
import { paint, printJson, printPaged, remark } from '../terminal/output.js';
import { renderPage } from '../terminal/page.js';
import { remarkOnGap, reportStatus } from '../terminal/status.js';
import { type DownloadFlags, saveFile } from './save.js';

interface FetchFlags extends DownloadFlags, Omit<FetchRequest, 'max_chars' | 'follow_redirects'> {
  readonly maxChars?: number;
  readonly output?: string;
  readonly pager: boolean;
}

type FetchInvocation = Invocation<FetchFlags>;

const FOR_READING = ['view', 'find', 'section', 'offset', 'maxChars', 'charset'];

export function addFetchCommand(program: Command): void {
  program
    .command('fetch')
    .summary('read a page, or save a file')
    .description('Read a Gemini or Gopher page, or save a file. A host name with no scheme is taken as Gemini.')
    .argument('<url>')
    .option('--input <text>', 'the answer to a Gemini prompt')
    .option('--search <terms>', 'the terms for a Gopher search')
    .addOption(new Option('--view <name>', 'what to show of the page').choices(VIEWS))
    .option('--find <text>', 'show the lines that hold this phrase, or else all its words')
    .option('--section <heading>', 'show only the part under this heading')
    .option('--offset <number>', 'start from here', wholeNumber(0))
    .option('--max-chars <number>', 'show no more than this', wholeNumber(1))
    .option('--charset <name>', 'read the page as this charset, such as cp437')
    .option('--follow-redirects', 'follow redirects within the site (the default, except with --json)')
    .option('--no-follow-redirects', 'report a redirect instead')
    .addOption(
      new Option('-o, --output <file>', 'save the body, byte for byte; - is standard output').conflicts(FOR_READING),
    )
    .option('--max-size <size>', 'with --output, the most to download (default: 100M)', byteSize)
    .option('--timeout <seconds>', 'with --output, the longest it may take (default: 600)', wholeNumber(1))
    .option('--no-pager', 'print a long page without $PAGER')
    .option('--json', "print the MCP tool's result")
    .examples(
      'fetch geminiprotocol.net',
      'fetch gopher://example.org/0/art.txt --charset cp437',
      'fetch example.org/photo.jpg --output photo.jpg',
    )
    .reports(runFetch);
}

async function runFetch(invocation: FetchInvocation, typed: string): Promise<void> {
  const { core, options } = invocation;
  let status: StatusResult | null;
  try {
    status = await fetchAsAsked(invocation, typed);
    if (status) reportStatus(status, options.json);
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    status = toErrorResult(error);
    reportFailure(error, options.json);
  }
  if (status?.kind === 'error' && meansSiteIsDown(status.error)) await mentionCopy(core, typedUrl(typed));
}

/** Shows or saves the page, or gives what the server answered in place of one. */
async function fetchAsAsked(invocation: FetchInvocation, typed: string): Promise<StatusResult | null> {
  const { options } = invocation;
  const { json, output, view, find, section, offset, maxChars, followRedirects = json ? undefined : true } = options;
  // A person need not remember which word goes with which protocol.
  const answer = options.input ?? options.search;
  const request = { ...options, input: answer, search: answer, max_chars: maxChars, follow_redirects: followRedirects };
  const reader = new Reader(invocation.core);
  const wantsPart = [view, find, section, offset, maxChars].some((option) => option !== undefined);
  if (output === undefined && (json || wantsPart))
    return showResult(invocation, reader, withDefaultScheme(typed), request);

  const url = typedUrl(typed);
  if (output === undefined) return showPage(invocation, reader, url, request);
  return saveFile(invocation, reader, withAnswer(url, request), output);
}

async function showPage(
  invocation: FetchInvocation,
  reader: Reader,
  url: SiteUrl,
  request: FetchRequest,
): Promise<StatusResult | null> {
  const { core, signal } = invocation;
  const { charset } = viewOptionsFor(request, url.scheme, core.settings);
  const followed: SiteUrl[] = [];
  const { page, provenance } = await reader.open(url, { ...request, charset }, signal, followed);
  if (followed.length > 0) remark(`Redirected to ${publicUrl(page.url)}`);
  remarkOnWarnings(provenance.info);
  if (page.kind === 'input' && canAsk()) {
    const input = await ask(page.prompt, signal, { secret: page.sensitive });
    return showPage(invocation, reader, page.url, { ...request, input });
  }
  if (!hasContent(page)) return presentStatus(page, provenance);
  printPaged(renderPage(page), invocation.options.pager);
  if (page.kind !== 'binary') remarkOnGap(page.incomplete);
  return null;
}

async function showResult(
  { options, signal }: FetchInvocation,
  reader: Reader,
  url: string,
  request: FetchRequest,
): Promise<StatusResult | null> {
  const view = options.json || request.view === 'outline' || request.view === 'links' ? request.view : 'text';
  const result = await reader.fetch(url, { ...request, view }, { signal });
  const { isStatus } = await import('../../page/results/fetch.js');
  if (isStatus(result)) return result;
  if (options.json) printJson(result);
  else {
    remarkOnWarnings(result.request_info);
    if ('words_apart' in result) remark('The phrase is not there. These places have all its words.');
    printPaged(result.kind === 'binary' ? result.note : renderView(result), options.pager);
    if (result.kind !== 'binary' && result.next_offset !== null)
      remark(`There is more: add --offset ${result.next_offset}`);
    remarkOnGap(result.incomplete);
  }
  return null;
}

function remarkOnWarnings({ tofu_warning, client_cert_warning }: RequestInfo): void {
  for (const warning of [tofu_warning, client_cert_warning]) if (warning) remark(warning);
}

async function mentionCopy(core: Core, url: SiteUrl): Promise<void> {
  if (!existsSync(core.settings.places.libraryFile)) return;
  const { viewFor } = await import('../../library/view.js');
  try {
    const { capture } = viewFor(core, 'person').archive.locate(url);
    remark(
      `The archive has a copy from ${dayOf(capture.lastSeenAt)}. Read it with: porchlight archive show ${shellWord(url.href)}`,
    );
  } catch (error) {
    // There is no copy, or the library cannot be read. Either way the fetch's own error is the one to report.
    if (!(error instanceof PorchlightError)) throw error;
  }
}

/** One view of a page for a person, with the offsets to go on from. */
function renderView({ matches, outline, links, text = '' }: ViewFields): string {
  const at = (offset: number): string => paint('dim', String(offset).padStart(7));
  if (matches) return matches.map(({ offset, text }) => `${at(offset)}  ${text}`).join('\n') || 'No match.';
  if (outline) {
    const lines = outline.map(
      ({ offset, level, text, length }) => `${at(offset)}${'  '.repeat(level)}${text} ${paint('dim', `(${length})`)}`,
    );
    return lines.join('\n') || 'No headings.';
  }
  if (!links) return text;
  const lines = links.map(({ url, text }, index) => `[${index + 1}] ${paint('cyan', url)}${text ? ` ${text}` : ''}`);
  return lines.join('\n') || 'No links.';
}
