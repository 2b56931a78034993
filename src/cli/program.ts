import { CommanderError } from 'commander';
import { VERSION } from '../settings/version.js';
import { addArchiveCommands } from './archive/command.js';
import { addBackupCommand } from './backup.js';
import { addBansCommands } from './bans.js';
import { Command } from './command.js';
import { addCrawlCommand } from './crawl.js';
import { addDemoCommand } from './demo/command.js';
import { addFeedCommand } from './feed.js';
import { addFetchCommand } from './fetch/command.js';
import { addFollowingCommands } from './following/command.js';
import { addForgetCommand } from './forget.js';
import { addGuardCommand } from './guard.js';
import { addHoldsCommands } from './holds.js';
import { addHostCommands } from './host.js';
import { addIdentityCommands } from './identity.js';
import { addLintCommands } from './lint/command.js';
import { addMcpServer } from './mcp.js';
import { addPortalCommands } from './portal.js';
import { addRecheckCommand } from './recheck.js';
import { addRobotsCommand } from './robots.js';
import { addSearchCommands } from './search/command.js';
import { addSelfIndexCommands } from './self-index.js';
import { addSetupCommand } from './setup.js';
import { addStateCommands } from './state.js';
import { addTrustCommands } from './trust.js';
import { addVisitorsCommand } from './visitors/command.js';

const WRONG_USAGE = 2;

const COMMAND_GROUPS: Readonly<Record<string, readonly ((program: Command) => void)[]>> = {
  'Getting started': [addDemoCommand, addSetupCommand],
  Reading: [addFetchCommand, addFeedCommand, addFollowingCommands, addRobotsCommand],
  'Your own site': [addLintCommands, addVisitorsCommand, addHostCommands, addGuardCommand, addBansCommands],
  'The library': [
    addSearchCommands,
    addSelfIndexCommands,
    addCrawlCommand,
    addRecheckCommand,
    addForgetCommand,
    addArchiveCommands,
    addPortalCommands,
    addBackupCommand,
  ],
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
