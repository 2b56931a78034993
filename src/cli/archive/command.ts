import { InvalidArgumentError } from 'commander';
import { parseIsoTime } from '../../formats/time.js';
import { collect, wholeNumber } from '../arguments.js';
import type { Command } from '../command.js';
import type { DiffFlags, SaveFlags, ShowFlags } from './pages.js';
import type { ExportFlags } from './warc-files.js';

const PAGE = 'gemini://example.org/log.gmi';

export function addArchiveCommands(program: Command): void {
  const archive = program
    .command('archive')
    .description('save versions of pages, read and compare them, and exchange them as WARC')
    .examples(`archive save ${PAGE}`, `archive show ${PAGE} --at 2026-09-02`);
  const command = (usage: string, description: string, ...examplesOfUse: string[]): Command =>
    archive
      .command(usage)
      .description(description)
      .examples(...examplesOfUse.map((example) => `archive ${example}`));
  const pages = () => import('./pages.js');
  const files = () => import('./warc-files.js');

  command('save <url>', 'fetch a page and keep it as a version', `save ${PAGE}`)
    .option('--timeout <seconds>', 'how long the download may take', wholeNumber(1, 86_400))
    .reports<SaveFlags, [string]>(async (call, url) => (await pages()).save(call, url));

  command('show <url>', 'read a copy, with no request', `show ${PAGE} --at 2026-09-02`, `show ${PAGE} --output log.gmi`)
    .option('--at <time>', 'the copy that was current at this date or time (UTC unless it says)', moment)
    .option('-o, --output <file>', 'save the body byte for byte; - for stdout')
    .option('--charset <name>', 'read the text in this charset')
    .reports<ShowFlags, [string]>(async (call, url) => (await pages()).show(call, url));

  command('history <url>', "list a page's captures, newest first", `history ${PAGE}`).reports<object, [string]>(
    async (call, url) => (await pages()).history(call, url),
  );

  command('diff <url>', 'compare two versions, by default the last two', `diff ${PAGE} --from 2026-09-02`)
    .option('--from <time>', 'the older version (default: the one before the newer)', moment)
    .option('--to <time>', 'the newer version (default: the latest)', moment)
    .reports<DiffFlags, [string]>(async (call, url) => (await pages()).diff(call, url));

  command(
    'export <file>',
    'write the archive as WARC, gzipped if the name ends in .gz; - for stdout',
    'export all.warc.gz',
  )
    .option('--site <url>', 'only this site; may be repeated', collect)
    .option('--force', 'replace the file if it exists')
    .reports<ExportFlags, [string]>(async (call, file) => (await files()).exportFile(call, file));

  command(
    'import <file>',
    'add the captures of a WARC file, plain or gzipped; - for stdin',
    'import all.warc.gz',
  ).reports<object, [string]>(async (call, file) => (await files()).importFile(call, file));
}

function moment(text: string): string {
  if (parseIsoTime(text) !== null) return text;
  throw new InvalidArgumentError('Give a date such as 2026-09-02, or a time such as 2026-09-02T12:00:00Z.');
}
