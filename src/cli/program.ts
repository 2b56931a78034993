import { Command, CommanderError } from 'commander';
import { VERSION } from '../settings/version.js';
import { addArchiveCommands } from './commands/archive.js';
import { addCrawlCommands } from './commands/crawl.js';
import { addDemoCommand } from './commands/demo.js';
import { addFetchCommands } from './commands/fetch.js';
import { addHoldsCommands } from './commands/holds.js';
import { addHostCommands } from './commands/host.js';
import { addIdentityCommands } from './commands/identity.js';
import { addLintCommands } from './commands/lint.js';
import { addMcpServer } from './commands/mcp.js';
import { addPortalCommands } from './commands/portal.js';
import { addSearchCommands } from './commands/search.js';
import { addStateCommands } from './commands/state.js';
import { addTrustCommands } from './commands/trust.js';

const WRONG_USAGE = 2;

const COMMAND_GROUPS: Readonly<Record<string, readonly ((program: Command) => void)[]>> = {
  Reading: [addDemoCommand, addFetchCommands],
  'Your own site': [addLintCommands, addHostCommands],
  'The library': [addSearchCommands, addCrawlCommands, addArchiveCommands, addPortalCommands],
  'Pins, identities and pacing': [addTrustCommands, addIdentityCommands, addHoldsCommands, addStateCommands],
};

export function createProgram(): Command {
  const program = new Command('porchlight')
    .description('Read, check, search and archive Gemini and Gopher. With no command, this is the MCP server.')
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  for (const [heading, additions] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const addCommands of additions) addCommands(program);
  }
  program.commandsGroup('Help:');
  // Last, so that the commands do not inherit its tolerance of stray arguments.
  addMcpServer(program);
  addSharedOptions(program);
  return program;
}

export async function runProgram(args: readonly string[]): Promise<void> {
  try {
    await createProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  }
}

function addSharedOptions(command: Command): void {
  command.option('--env-from <file>', 'also read settings from this .env file');
  for (const subcommand of command.commands) addSharedOptions(subcommand);
}
