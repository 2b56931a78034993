import { formatBytes } from '../../formats/quantities.js';
import type { SiteUrl } from '../../formats/url.js';
import { hasContent } from '../../page/page.js';
import { presentStatus } from '../../page/present.js';
import type { StatusResult } from '../../page/results/fetch.js';
import type { Reader } from '../../reader/reader.js';
import { publicUrl } from '../../reader/request-info.js';
import { type Streamed, streamBody } from '../../reader/stream-body.js';
import type { Write } from '../../store/whole-file.js';
import type { Invocation } from '../command.js';
import { STANDARD_STREAM, writeTo } from '../destination.js';
import { startProgress } from '../terminal/progress.js';
import { remarkOnGap } from '../terminal/status.js';

export interface DownloadFlags {
  readonly followRedirects?: boolean;
  readonly maxSize?: number;
  readonly timeout?: number;
}

const DEFAULT_MAX_SIZE = 100 * 2 ** 20;
const DEFAULT_DOWNLOAD_SECONDS = 600;

/** Gives what the server answered, if that was no file. */
export async function saveFile(
  { options, signal, report }: Invocation<DownloadFlags>,
  reader: Reader,
  url: SiteUrl,
  file: string,
): Promise<StatusResult | null> {
  const { maxSize: maxBytes = DEFAULT_MAX_SIZE, timeout: timeoutSeconds = DEFAULT_DOWNLOAD_SECONDS } = options;
  const progress = startProgress();
  const download = (write: Write): Promise<Streamed> =>
    streamBody(reader, url, {
      maxBytes,
      timeoutSeconds,
      followRedirects: options.followRedirects ?? true,
      signal,
      write(chunk, bytes) {
        // Neither protocol tells a file's length, so the bar shows how much of the limit is used.
        progress.update(`${formatBytes(bytes)} of at most ${formatBytes(maxBytes)}`, bytes / maxBytes);
        return write(chunk);
      },
    });
  const { page, bytes, heldForMs } = await writeTo(file, download, (streamed) => hasContent(streamed.page)).finally(
    progress.stop,
  );

  if (!hasContent(page)) {
    process.exitCode = 1;
    return presentStatus(page, { info: { url: publicUrl(page.url) }, cached: null, heldForMs });
  }
  const saved = {
    kind: 'saved',
    url: publicUrl(page.url),
    file,
    bytes,
    ...(page.incomplete && { incomplete: page.incomplete }),
  };
  if (file !== STANDARD_STREAM) report(saved, () => `Saved ${formatBytes(bytes)} to ${file}`);
  remarkOnGap(page.incomplete);
  return null;
}
