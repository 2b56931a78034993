import { join } from 'node:path';
import { PublishedFolder } from '../../crawl/folder.js';
import { PorchlightError } from '../../errors/error.js';
import { counted, formatBytes } from '../../formats/quantities.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import type { SiteUrl } from '../../formats/url.js';
import { buildIndex, writeIndex } from '../../library/self-index/build.js';
import { urlUnder } from '../../library/self-index/folder-rules.js';
import type { Invocation } from '../action.js';
import { remark } from '../terminal/output.js';

export async function runIndex(
  { options, signal, report }: Invocation<{ out?: string }>,
  dir: string,
  base: SiteUrl,
): Promise<void> {
  if (base.query !== null || (base.scheme === 'gopher' && base.type !== '1')) {
    const nextStep = 'Write it as gemini://example.org/~me/ or gopher://example.org/1/~me/.';
    throw new PorchlightError('INVALID_REQUEST', '--base must be the URL of a folder.', { nextStep });
  }
  const entries = await new PublishedFolder(dir).walk(signal);
  const { gzip, pages, barred, skipped } = await buildIndex(entries, base, { signal });
  const file = options.out ?? join(dir, INDEX_NAME);
  await writeIndex(file, gzip);
  const size = gzip.length;
  for (const { kind, path } of entries) if (kind === 'key') remark(`Left out ${path}: it holds a private key.`);
  for (const { path, reason } of skipped) remark(`Left out ${path}: ${reason}`);
  report({ file, size, pages, barred, skipped }, () =>
    [
      `Wrote ${file}: ${counted(pages, 'page')}, ${formatBytes(size)}.`,
      ...(barred > 0 ? [`Left out ${counted(barred, 'page')} that robots.txt bars to indexers.`] : []),
      `To opt in to search, publish it as ${urlUnder(base, INDEX_NAME, '9').href} and submit that URL.`,
    ].join('\n'),
  );
}
