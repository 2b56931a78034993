import { type Command, Option } from 'commander';
import { action } from '../action.js';
import { examples, typedUrl } from '../arguments.js';

export function addForgetCommand(program: Command): void {
  const forget: Command = program
    .command('forget')
    .summary('delete a page, a folder or a site, and keep it out')
    .description('Delete all that the library holds at and beneath a URL, and keep it from being added again.')
    .argument('[url]')
    .option('-y, --yes', 'do not ask first')
    .option('--undo', 'let it be added again; nothing comes back')
    .addOption(new Option('--list', 'list what is kept out').conflicts('undo'))
    .option('--json', 'print JSON')
    .addHelpText('after', examples('forget gemini://example.org/diary/', 'forget --undo gemini://example.org/diary/'))
    .action(
      action<{ yes?: boolean; undo?: boolean; list?: boolean }, [string?]>(async (invocation, url) => {
        const { list, undo } = invocation.options;
        if ((url === undefined) === !list) forget.error('error: name one URL, or give --list');
        const { runForget, runListForgotten, runUndoForget } = await import('./run.js');
        if (url === undefined) await runListForgotten(invocation);
        else await (undo ? runUndoForget : runForget)(invocation, typedUrl(url));
      }),
    );
}
