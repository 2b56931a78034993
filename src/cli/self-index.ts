import { join } from 'node:path';
import { PorchlightError } from '../errors/error.js';
import { counted, formatBytes } from '../formats/quantities.js';
import { INDEX_NAME } from '../formats/self-index.js';
import type { DropReason } from '../library/self-index/index-filter.js';
import type { SubmitReport } from '../library/self-index/install.js';
import { typedUrl } from './arguments.js';
import type { Command, Invocation, Line } from './command.js';
import { remarkIfNotErased } from './terminal/library-changes.js';
import { remark } from './terminal/output.js';
import { withProgress } from './terminal/progress.js';

interface IndexFlags {
  readonly base: string;
  readonly out?: string;
}

const DROPPED: Readonly<Record<DropReason, string>> = {
  outside: 'outside the folder that the index speaks for',
  barred: 'barred by robots.txt',
  forgotten: 'forgotten here',
  invalid: 'not valid',
  duplicate: 'listed before',
};

export function addSelfIndexCommands(program: Command): void {
  program
    .command('index')
    .summary('build a self-index of your own site')
    .description(
      'Build a self-index from the gemtext, text and gophermaps in a folder. Publishing it opts in to search.',
    )
    .argument('<dir>')
    .requiredOption('--base <url>', 'where the folder is published')
    .option('--out <file>', 'where to write it (default: search-index.gmi.gz in the folder)')
    .examples('index ~/capsule --base gemini://example.org/ --out ~/capsule/search-index.gmi.gz')
    .reports(runIndex);

  program
    .command('submit')
    .summary('add a self-index to the library')
    .description("Fetch a site's self-index and make its pages searchable, in place of any earlier ones.")
    .argument('<url>', 'the file, or the folder that holds search-index.gmi.gz')
    .examples('submit gemini://example.org/search-index.gmi.gz')
    .reports(runSubmit);
}

async function runIndex({ options, signal, report }: Invocation<IndexFlags>, dir: string): Promise<void> {
  const base = typedUrl(options.base);
  if (base.query !== null || (base.scheme === 'gopher' && base.type !== '1')) {
    const nextStep = 'Write it as gemini://example.org/~me/ or gopher://example.org/1/~me/.';
    throw new PorchlightError('INVALID_REQUEST', '--base must be the URL of a folder.', { nextStep });
  }
  const { PublishedFolder } = await import('../crawl/folder.js');
  const { buildIndex, writeIndex } = await import('../library/self-index/build.js');
  const { urlUnder } = await import('../library/self-index/folder-rules.js');
  const entries = await new PublishedFolder(dir).walk(signal);
  const { gzip, pages, barred, skipped } = await buildIndex(entries, base, { signal });
  const file = options.out ?? join(dir, INDEX_NAME);
  await writeIndex(file, gzip);
  const size = gzip.length;
  for (const { kind, path } of entries) if (kind === 'key') remark(`Left out ${path}: it holds a private key.`);
  for (const { path, reason } of skipped) remark(`Left out ${path}: ${reason}`);
  report({ file, size, pages, barred, skipped }, () => [
    `Wrote ${file}: ${counted(pages, 'page')}, ${formatBytes(size)}.`,
    barred > 0 && `Left out ${counted(barred, 'page')} that robots.txt bars to indexers.`,
    `To opt in to search, publish it as ${urlUnder(base, INDEX_NAME, '9').href} and submit that URL.`,
  ]);
}

async function runSubmit({ core, signal, report }: Invocation, typed: string): Promise<void> {
  const url = typedUrl(typed);
  const { submitIndex } = await import('../library/self-index/submit.js');
  const result = await withProgress((progress) =>
    submitIndex(core, url, {
      signal,
      onProgress(now) {
        if (now.step === 'downloading') progress.update(`Downloading: ${formatBytes(now.bytes)}`);
        else progress.update(`Indexing: ${counted(now.pages, 'page')}`, now.fraction);
      },
    }),
  );
  report(result, describe);
  remarkIfNotErased(result);
}

function describe({ url, pages, hidden_from_web, removed, dropped, shortened }: SubmitReport): Line[] {
  const reasons = Object.entries(dropped).filter(([, count]) => count > 0);
  return [
    `${counted(pages, 'page')} of ${url} can now be searched.`,
    hidden_from_web > 0 &&
      `A portal shows ${hidden_from_web} of them only on Gemini and Gopher: robots.txt bars webproxy.`,
    removed > 0 && `Removed ${counted(removed, 'page')} that the index does not list.`,
    ...reasons.map(([reason, count]) => `Dropped ${counted(count, 'URL')}: ${DROPPED[reason as DropReason]}.`),
    shortened > 0 && `Took only the first words of ${counted(shortened, 'very long page')}.`,
  ];
}
