import { Option } from 'commander';
import { PorchlightError } from '../errors/error.js';
import { counted, formatBytes } from '../formats/quantities.js';
import { shellWord } from '../formats/shell-word.js';
import type { SiteUrl } from '../formats/url.js';
import type { HeldAmounts } from '../library/inventory.js';
import { typedUrl } from './arguments.js';
import type { Command, Invocation } from './command.js';
import { ask, canAsk } from './terminal/ask.js';
import { personsView, remarkIfNotErased } from './terminal/library-changes.js';
import { remark } from './terminal/output.js';
import { table } from './terminal/table.js';

export function addForgetCommand(program: Command): void {
  const command: Command = program
    .command('forget')
    .summary('delete a page, a folder or a site, and keep it out')
    .description('Delete all that the library holds at and beneath a URL, and keep it from being added again.')
    .argument('[url]')
    .option('-y, --yes', 'do not ask first')
    .option('--undo', 'let it be added again; nothing comes back')
    .addOption(new Option('--list', 'list what is kept out').conflicts('undo'))
    .examples('forget gemini://example.org/diary/', 'forget --undo gemini://example.org/diary/')
    .reports<{ yes?: boolean; undo?: boolean; list?: boolean }, [string?]>(async (invocation, url) => {
      const { list, undo } = invocation.options;
      if ((url === undefined) === !list) command.error('error: name one URL, or give --list');
      if (url === undefined) await runListForgotten(invocation);
      else await (undo ? runUndoForget : runForget)(invocation, typedUrl(url));
    });
}

async function runForget(
  { core, options, signal, report }: Invocation<{ yes?: boolean }>,
  url: SiteUrl,
): Promise<void> {
  const held = (await personsView(core)).inventory.heldAt(url);
  const summary = `At and beneath ${url.href} the library holds ${amountOf(held)}.`;
  if (!options.yes) await confirm(summary, signal);
  else if (!options.json) remark(summary);
  const { forget } = await import('../library/forget.js');
  const result = await forget(core, url);
  report(
    result,
    () => `Deleted ${amountOf(result)}. It stays out until \`porchlight forget --undo ${shellWord(url.href)}\`.`,
  );
  remarkIfNotErased(result, 'this');
  if (!result.erased) process.exitCode = 1;
}

async function runUndoForget({ core, report }: Invocation, url: SiteUrl): Promise<void> {
  const { unforget } = await import('../library/forget.js');
  const lifted = await unforget(core, url);
  report({ lifted }, () => lifted.map((href) => `${href} may be added again.`).join('\n'));
}

async function runListForgotten({ core, report }: Invocation): Promise<void> {
  const forgotten = (await personsView(core)).inventory.forgotten();
  const rows = forgotten.map(({ url, forgotten_at }) => [url, forgotten_at]);
  report({ forgotten }, () => table(['URL', 'Forgotten'], rows) || 'Nothing has been forgotten.');
}

function amountOf({ search_pages, archive_pages, captures, bytes, self_indexes }: HeldAmounts): string {
  const parts = [
    search_pages > 0 && `${counted(search_pages, 'page')} in search`,
    captures > 0 && `${counted(captures, 'capture')} of ${counted(archive_pages, 'page')} (${formatBytes(bytes)})`,
    self_indexes > 0 && counted(self_indexes, 'self-index', 'self-indexes'),
  ].filter((part) => part !== false);
  return new Intl.ListFormat('en-GB').format(parts) || 'nothing';
}

async function confirm(summary: string, signal: AbortSignal): Promise<void> {
  if (!canAsk()) throw new PorchlightError('NOT_CONFIRMED', `${summary} Nothing was deleted.`);
  remark(summary);
  const answer = await ask('Delete it for good, and keep it out? [y/N]', signal);
  if (!/^y(es)?$/i.test(answer.trim())) throw new PorchlightError('NOT_CONFIRMED');
}
