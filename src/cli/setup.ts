import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import { stringify as asToml } from 'smol-toml';
import { PorchlightError } from '../errors/error.js';
import { shellWord } from '../formats/shell-word.js';
import type { Environment } from '../settings/places.js';
import { proxyIn } from '../settings/proxy.js';
import { loadSettings } from '../settings/settings.js';
import { sqliteDriver } from '../store/sqlite-driver.js';
import type { Command } from './command.js';
import { environmentWith } from './env-file.js';
import { BIN } from './package-files.js';
import { reportFailure } from './terminal/failure.js';
import { paint, print, remark } from './terminal/output.js';

/** How an MCP client starts the server. It has neither the PATH nor the variables of the person's shell. */
interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

interface Computer {
  readonly platform: string;
  readonly home: string;
  readonly env: Environment;
}

interface McpClient {
  readonly title: string;
  /** What the person does with the settings. */
  instruction(computer: Computer): string;
  settings(launch: Launch, computer: Computer): string;
}

/** These save an assistant tokens and calls. The bare defaults, `lines` and reported redirects, stay because they are gopher-mcp's contract. */
export const ASSISTANT_SETTINGS = { PORCHLIGHT_DEFAULT_VIEW: 'text', PORCHLIGHT_FOLLOW_REDIRECTS: 'true' } as const;

const PROXY_VARIABLES = ['ALL_PROXY', 'all_proxy', 'NO_PROXY', 'no_proxy'];
const PROXY_WARNING =
  'Your shell has a proxy, which Porchlight cannot use. So that no site sees your address, these settings refuse every host that NO_PROXY does not name. To connect directly, take ALL_PROXY out of them.';
const VERSIONED_PATH = /\d+\.\d+\.\d+|^\/snap\/node\/\d/;
/** The caches of npx, pnpm dlx and bunx, and the links that fnm makes for each shell. */
const TEMPORARY_PATH = /[\\/](_npx|dlx|bunx-[^\\/]+|fnm_multishells)[\\/]/;

export const MCP_CLIENTS = {
  'claude-desktop': {
    title: 'Claude Desktop',
    instruction: (computer) => `Merge this into ${claudeDesktopFile(computer)}, then quit Claude and start it again.`,
    settings: (launch) => asJson({ mcpServers: { porchlight: launch } }),
  },
  'claude-code': {
    title: 'Claude Code',
    instruction: () => 'Run this command. It adds Porchlight to all your projects.',
    settings: ({ command, args, env }, { platform }) => {
      // --env takes every word up to the next option, so it must not come just before the name.
      const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
      const words = ['claude', 'mcp', 'add', ...variables, '--scope', 'user', 'porchlight', '--', command, ...args];
      return words.map(platform === 'win32' ? quoteForWindows : shellWord).join(' ');
    },
  },
  vscode: {
    title: 'VS Code',
    instruction: () => 'Run "MCP: Open User Configuration" from the Command Palette, and merge this into that file.',
    settings: (launch) => asJson({ servers: { porchlight: { type: 'stdio', ...launch } } }),
  },
  cursor: {
    title: 'Cursor',
    instruction: ({ platform, home }) =>
      `Merge this into ${pathsOn(platform).join(home, '.cursor', 'mcp.json')}, then restart Cursor.`,
    settings: (launch) => asJson({ mcpServers: { porchlight: { type: 'stdio', ...launch } } }),
  },
  // `codex mcp add` would replace an earlier entry, with whatever the person had added to it.
  codex: {
    title: 'Codex',
    instruction: ({ platform, home, env }) => {
      const { join } = pathsOn(platform);
      return `Merge this into ${join(env.CODEX_HOME || join(home, '.codex'), 'config.toml')}, then restart Codex.`;
    },
    // Codex hides the shell's variables from a server unless they are named.
    settings: (launch) => asToml({ mcp_servers: { porchlight: { ...launch, env_vars: PROXY_VARIABLES } } }).trimEnd(),
  },
  // `gemini mcp add` would write out the value of each $VARIABLE in the other servers' settings, secrets included.
  'gemini-cli': {
    title: 'Gemini CLI',
    instruction: ({ platform, home, env }) =>
      `Merge this into ${pathsOn(platform).join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json')}, then restart Gemini CLI. It starts servers only in folders that you trust.`,
    settings: (launch) => asJson({ mcpServers: { porchlight: launch } }),
  },
} as const satisfies Record<string, McpClient>;

const CLIENT_NAMES = Object.keys(MCP_CLIENTS).join(', ');

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .summary('print the settings that add Porchlight to your assistant')
    .description('Print the settings for an MCP client, with the full paths of this computer. No file is changed.')
    .argument('[client]', `one of ${CLIENT_NAMES}; all of them if left out`, clientNamed)
    .examples('setup', 'setup claude-desktop', 'setup cursor --env-from porchlight.env')
    .action((client: McpClient | undefined, _options: object, command: Command) => {
      try {
        // Settings for a server that cannot fetch anything would only move the error to the client's log.
        sqliteDriver();
        printSetup(client, launchHere(command.optsWithGlobals().envFrom));
      } catch (error) {
        if (!(error instanceof PorchlightError)) throw error;
        reportFailure(error);
      }
    });
}

/** Takes "VS Code", "claude_desktop" and "gemini" too. */
function clientNamed(text: string): McpClient {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
  const isMeant = (name: string): boolean => [letters(text), `${letters(text)}cli`].includes(letters(name));
  const [, client] = Object.entries(MCP_CLIENTS).find(([name]) => isMeant(name)) ?? [];
  if (!client) throw new InvalidArgumentError(`Give one of ${CLIENT_NAMES}.`);
  return client;
}

function printSetup(client: McpClient | undefined, launch: Launch): void {
  const computer: Computer = { platform: process.platform, home: homedir(), env: process.env };
  if (client) {
    // Only the settings go to stdout, so that they can be piped to a file or the clipboard.
    remark(client.instruction(computer));
    print(client.settings(launch, computer));
  } else {
    const section = (each: McpClient): string =>
      `${paint('bold', each.title)}\n${each.instruction(computer)}\n\n${each.settings(launch, computer)}\n`;
    print(Object.values(MCP_CLIENTS).map(section).join('\n'));
  }
  const warning = launchWarning(launch);
  if (warning) remark(`\n${warning}`);
  if (launch.env.ALL_PROXY) remark(`\n${PROXY_WARNING}`);
}

function launchHere(envFile: string | undefined): Launch {
  return {
    command: lastingPath(process.execPath, process.env.PATH ?? ''),
    args: envFile === undefined ? [BIN] : [BIN, '--env-from', path.resolve(envFile)],
    env: { ...ASSISTANT_SETTINGS, ...dataVariables(environmentWith(envFile)), ...proxyVariables(process.env) },
  };
}

/** Why the paths of a launch may stop working, if there is a reason. */
export function launchWarning({ command, args: [script = ''] }: Launch): string | undefined {
  if (TEMPORARY_PATH.test(script))
    return 'This copy of Porchlight is in a cache, such as that of npx, and may be deleted at any time. Install it with `npm install -g`, and run `porchlight setup` again.';
  if (VERSIONED_PATH.test(command) || VERSIONED_PATH.test(script))
    return 'These paths name a version. After you upgrade Node or Porchlight, run `porchlight setup` again.';
  return undefined;
}

/** Homebrew and others delete a version's folder at each upgrade, but keep a link to the current one on the PATH. */
export function lastingPath(program: string, searchPath: string): string {
  if (!VERSIONED_PATH.test(program)) return program;
  const link = searchPath
    .split(path.delimiter)
    .map((folder) => path.join(folder, path.basename(program)))
    .filter((file) => path.isAbsolute(file) && !VERSIONED_PATH.test(file) && !TEMPORARY_PATH.test(file))
    .find((file) => existsSync(file) && realpathSync(file) === program);
  return link ?? program;
}

/** Where the shell moves the data, the assistant must follow, or it would have other pins and no library. */
function dataVariables(env: Environment): Record<string, string> {
  const { general, gemini, places } = loadSettings(env);
  if (general.dataDir) return { PORCHLIGHT_DATA_DIR: places.dataDir };
  const [pinFile] = places.gopherMcpPinFiles;
  return {
    ...(env.XDG_DATA_HOME && { XDG_DATA_HOME: env.XDG_DATA_HOME }),
    ...(gemini.tofuStoragePath && { GEMINI_TOFU_STORAGE_PATH: pinFile }),
  };
}

/** A server that never heard of the shell's proxy would connect directly. The proxy's URL can hold a password, and is left out. */
function proxyVariables(env: Environment): Record<string, string> {
  const proxy = proxyIn(env);
  if (!proxy) return {};
  return { ALL_PROXY: 'set', ...(proxy.exceptions.length > 0 && { NO_PROXY: proxy.exceptions.join(',') }) };
}

function claudeDesktopFile({ platform, home, env }: Computer): string {
  const { join } = pathsOn(platform);
  const inFolder = (folder: string): string => join(folder, 'Claude', 'claude_desktop_config.json');
  if (platform === 'darwin') return inFolder(join(home, 'Library', 'Application Support'));
  if (platform !== 'win32') return inFolder(env.XDG_CONFIG_HOME || join(home, '.config'));
  // Installed as an MSIX package, the app reads a private copy of the roaming folder.
  const local = env.LOCALAPPDATA || join(home, 'AppData', 'Local');
  const packaged = join(local, 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming');
  return inFolder(existsSync(join(packaged, 'Claude')) ? packaged : env.APPDATA || join(home, 'AppData', 'Roaming'));
}

function pathsOn(platform: string): path.PlatformPath {
  return platform === 'win32' ? path.win32 : path.posix;
}

function asJson(value: object): string {
  return JSON.stringify(value, null, 2);
}

/** Double quotes suit cmd, PowerShell and Git Bash alike. PowerShell would drop a bare `--`. */
function quoteForWindows(word: string): string {
  if (word !== '--' && /^[\w=-]+$/.test(word)) return word;
  // PowerShell expands these two between double quotes.
  return /[$`]/.test(word) ? `'${word.replaceAll("'", "''")}'` : `"${word}"`;
}
