import { hasCode, PorchlightError } from '../../errors/error.js';
import { type SiteUrl, withDefaultScheme } from '../../formats/url.js';
import { hasContent } from '../../page/page.js';
import { presentStatus } from '../../page/present.js';
import { toErrorResult } from '../../page/results/error.js';
import { viewOptionsFor } from '../../page/view-request.js';
import { type FetchRequest, Reader, withAnswer } from '../../reader/reader.js';
import { publicUrl } from '../../reader/request-info.js';
import { saveToFile } from '../../reader/save.js';
import type { Invocation } from '../action.js';
import { typedUrl } from '../arguments.js';
import type { FetchOptions } from '../commands/fetch.js';
import { ask, canAsk } from '../terminal/ask.js';
import { formatBytes, print, remark } from '../terminal/output.js';
import { renderPage } from '../terminal/page.js';
import { startProgress } from '../terminal/progress.js';
import { renderView } from '../terminal/view.js';
import { remarkOnGap, reportStatus } from './outcome.js';

type Fetching = Invocation<FetchOptions>;

const DEFAULT_MAX_SIZE = 100 * 2 ** 20;
const DEFAULT_DOWNLOAD_SECONDS = 600;

export async function runFetch(invocation: Fetching, typed: string): Promise<void> {
  const { json, output, view, find, offset, maxChars, charset, followRedirects = !json } = invocation.options;
  // A person need not remember which word goes with which protocol.
  const answer = invocation.options.input ?? invocation.options.search;
  const request = {
    input: answer,
    search: answer,
    view,
    find,
    offset,
    max_chars: maxChars,
    charset,
    follow_redirects: followRedirects,
  };
  const reader = new Reader(invocation.core);
  const wantsPart = [view, find, offset, maxChars].some((option) => option !== undefined);
  if (output === undefined && (json || wantsPart))
    return showResult(invocation, reader, withDefaultScheme(typed), request);

  const url = typedUrl(typed);
  try {
    await (output === undefined
      ? showPage(invocation, reader, url, request)
      : save(invocation, reader, withAnswer(url, request), output));
  } catch (error) {
    if (!hasCode(error, 'CERTIFICATE_CHANGED')) throw error;
    reportStatus(toErrorResult(error, { url: publicUrl(url) }), json);
  }
}

async function showPage(invocation: Fetching, reader: Reader, url: SiteUrl, request: FetchRequest): Promise<void> {
  const { core, signal } = invocation;
  const { charset } = viewOptionsFor(request, url.scheme, core.settings);
  const followed: SiteUrl[] = [];
  const { page, provenance } = await reader.open(url, { ...request, charset }, signal, followed);
  if (followed.length > 0) remark(`Redirected to ${publicUrl(page.url)}`);
  if (provenance.info.tofu_warning) remark(provenance.info.tofu_warning);
  if (page.kind === 'input' && canAsk()) {
    const input = await ask(page.prompt, signal, { secret: page.sensitive });
    return showPage(invocation, reader, page.url, { ...request, input });
  }
  if (!hasContent(page)) return reportStatus(presentStatus(page, provenance));
  print(renderPage(page));
  remarkOnGap(page.incomplete);
}

async function showResult(
  { options, signal, report }: Fetching,
  reader: Reader,
  url: string,
  request: FetchRequest,
): Promise<void> {
  const view = options.json || request.view === 'outline' || request.view === 'links' ? request.view : 'text';
  const result = await reader.fetch(url, { ...request, view }, { signal });
  if (!('cached' in result)) return reportStatus(result, options.json);
  report(result, (shown) => (shown.kind === 'binary' ? shown.note : renderView(shown)));
  if (options.json) return;
  if (result.kind !== 'binary' && result.next_offset !== null)
    remark(`There is more: add --offset ${result.next_offset}`);
  remarkOnGap(result.incomplete);
}

async function save({ options, signal, report }: Fetching, reader: Reader, url: SiteUrl, file: string): Promise<void> {
  if (file === '')
    throw new PorchlightError('INVALID_REQUEST', 'The file has no name.', { nextStep: 'Give --output a name.' });
  const { maxSize: maxBytes = DEFAULT_MAX_SIZE, timeout: timeoutSeconds = DEFAULT_DOWNLOAD_SECONDS } = options;
  const progress = startProgress();
  // Neither protocol tells a file's length, so the bar shows how much of the limit is used.
  const onProgress = (bytes: number): void =>
    progress.update(`${formatBytes(bytes)} of at most ${formatBytes(maxBytes)}`, bytes / maxBytes);
  const { page, bytes, heldForMs } = await saveToFile(reader, url, file, {
    maxBytes,
    timeoutSeconds,
    signal,
    onProgress,
  }).finally(progress.stop);
  if (!hasContent(page)) {
    process.exitCode = 1;
    return reportStatus(
      presentStatus(page, { info: { url: publicUrl(page.url) }, cached: null, heldForMs }),
      options.json,
    );
  }
  const saved = {
    kind: 'saved',
    url: publicUrl(page.url),
    file,
    bytes,
    ...(page.incomplete && { incomplete: page.incomplete }),
  };
  report(saved, () => `Saved ${formatBytes(bytes)} to ${file}`);
  remarkOnGap(page.incomplete);
}
