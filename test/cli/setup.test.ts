import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { lastingPath, launchWarning, MCP_CLIENTS } from '../../src/cli/setup.js';
import { folder } from '../support/folders.js';
import { BIN, connect, product } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';

const onWindows = process.platform === 'win32';
const launch = (command: string, script: string) => ({ command, args: [script], env: { A: 'b' } });

test('the printed settings start a server with no PATH, and nothing is written', async () => {
  const user = product({ PORCHLIGHT_LOG_FILE_PATH: 'log' });
  const { stdout, stderr } = await user.run(['setup', 'claude-desktop']);
  expect(stderr).toContain('claude_desktop_config.json');
  expect(readdirSync(user.home)).toEqual([]);

  const { command, args, env } = JSON.parse(stdout).mcpServers.porchlight;
  const clientEnv = { ...env, PATH: '', HOME: folder(), GEMINI_ALLOW_LOCAL_HOSTS: 'true' };
  const { fetch } = await connect(new StdioClientTransport({ command, args, env: clientEnv, stderr: 'ignore' }));
  const site = await capsule({ '/': gemtext('# Pears\n') });
  expect(await fetch(site.url)).toMatchObject({ text: expect.stringContaining('# Pears') });
  expect(await user.run(['trust', 'list'])).toMatchObject({ stdout: expect.stringContaining('127.0.0.1') });
});

test.each([
  ['VS Code', 'servers'],
  ['cursor', 'mcpServers'],
])('%s gets its own format', async (client, key) => {
  const { stdout } = await product({ XDG_DATA_HOME: undefined }).run(['setup', client]);
  const env = { PORCHLIGHT_DEFAULT_VIEW: 'text', PORCHLIGHT_FOLLOW_REDIRECTS: 'true' };
  expect(JSON.parse(stdout)).toEqual({
    [key]: { porchlight: { type: 'stdio', command: expect.stringContaining('node'), args: [BIN], env } },
  });
});

test("Codex gets TOML that can follow a person's own, with any path", () => {
  const paths = launch('C:\\Program Files\\node.exe', `/home/o'neil/"é"/porchlight.cjs`);
  const own = '# Mine\nmodel = "a"\n[mcp_servers.other]\ncommand = "b"\n';
  expect(parseToml(own + MCP_CLIENTS.codex.settings(paths))).toEqual({
    model: 'a',
    mcp_servers: { other: { command: 'b' }, porchlight: { ...paths, env_vars: expect.arrayContaining(['ALL_PROXY']) } },
  });
});

test("the shell's proxy is passed on, without its URL", async () => {
  const user = product({ all_proxy: 'socks5://ash:sesame@127.0.0.1:1', no_proxy: 'a.test, b.test' });
  const { stdout, stderr } = await user.run(['setup', 'gemini']);
  expect(JSON.parse(stdout).mcpServers.porchlight.env).toMatchObject({ ALL_PROXY: 'set', NO_PROXY: 'a.test,b.test' });
  expect(stderr).toMatch(/settings\.json.*Your shell has a proxy/s);
  expect(stdout + stderr).not.toContain('sesame');
});

test('with no client all are shown, and an unknown one is wrong usage', async () => {
  const { stdout } = await product().run(['setup']);
  expect(stdout).toMatch(/^Claude Desktop$.*^Claude Code$.*^VS Code$.*^Cursor$.*^Codex$.*^Gemini CLI$/ms);
  expect(await product().run(['setup', 'emacs'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('claude-desktop, claude-code, vscode, cursor'),
  });
});

test('a data folder and a settings file are passed on by their full paths, and no secret is', async () => {
  const home = folder({ 'my.env': 'PORCHLIGHT_HTTP_TOKEN=secret' });
  const user = product({ HOME: home, PORCHLIGHT_DATA_DIR: 'porch' });
  const { stdout } = await user.run(['setup', 'cursor', '--env-from', 'my.env']);
  expect(JSON.parse(stdout).mcpServers.porchlight).toMatchObject({
    args: [BIN, '--env-from', join(home, 'my.env')],
    env: { PORCHLIGHT_DATA_DIR: join(home, 'porch') },
  });
  expect(stdout).not.toContain('secret');
  expect(await user.run(['setup', '--env-from', 'lost.env'])).toMatchObject({ code: 1, stdout: '' });
});

test.skipIf(onWindows)("a shell reads Claude Code's command back whole", () => {
  const [node, script] = ['/opt/my node/node', `/home/o'neil/$HOME "é" *\`x\`/porchlight.cjs`];
  const line = MCP_CLIENTS['claude-code'].settings(launch(node, script), { platform: 'linux', home: '/', env: {} });
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' });
  expect(words.trimEnd().split('\n')).toEqual([
    ...'claude mcp add --env A=b --scope user porchlight --'.split(' '),
    node,
    script,
  ]);
});

test('on Windows, paths and the separator are quoted', () => {
  const windows = { platform: 'win32', home: 'C:\\Users\\a', env: {} };
  const paths = launch('C:\\Program Files\\nodejs\\node.exe', 'C:\\$a\\porchlight.cjs');
  expect(MCP_CLIENTS['claude-code'].settings(paths, windows)).toBe(
    `claude mcp add --env A=b --scope user porchlight "--" "C:\\Program Files\\nodejs\\node.exe" 'C:\\$a\\porchlight.cjs'`,
  );
});

test.each([
  ['claude-desktop', 'darwin', '/Users/a', '/Users/a/Library/Application Support/Claude/claude_desktop_config.json'],
  ['claude-desktop', 'win32', 'C:\\Users\\a', 'C:\\Users\\a\\AppData\\Roaming\\Claude\\claude_desktop_config.json'],
  ['codex', 'linux', '/home/a', '/home/a/.codex/config.toml'],
  ['gemini-cli', 'linux', '/home/a', '/home/a/.gemini/settings.json'],
  ['cursor', 'win32', 'C:\\Users\\a', 'C:\\Users\\a\\.cursor\\mcp.json'],
])("%s's file on %s is named", (client, platform, home, file) => {
  expect(MCP_CLIENTS[client].instruction({ platform, home, env: {} })).toContain(file);
});

test.skipIf(onWindows)("a lasting link to Node is preferred to a version's folder, but a shell's link is not", () => {
  const root = folder({ 'Cellar/node/24.1.0/bin/node': '', 'other/node': '' });
  const node = join(root, 'Cellar/node/24.1.0/bin/node');
  for (const place of ['bin', 'fnm_multishells/1_2/bin']) {
    mkdirSync(join(root, place), { recursive: true });
    symlinkSync(node, join(root, place, 'node'));
  }
  const searchPath = (...places: string[]) => places.map((place) => join(root, place)).join(delimiter);
  expect(lastingPath(node, searchPath('fnm_multishells/1_2/bin', 'other', 'bin'))).toBe(join(root, 'bin/node'));
  expect(lastingPath(node, searchPath('fnm_multishells/1_2/bin', 'other'))).toBe(node);
});

test.each([
  ['/usr/bin/node', '/home/a/.npm/_npx/5f/node_modules/porchlight/dist/porchlight.cjs', /may be deleted/],
  ['C:\\node.exe', 'C:\\npm-cache\\_npx\\5f\\node_modules\\porchlight\\dist\\porchlight.cjs', /may be deleted/],
  ['/home/a/.nvm/versions/node/v24.1.0/bin/node', '/home/a/porchlight/dist/porchlight.cjs', /After you upgrade/],
  ['/usr/bin/node', '/usr/lib/node_modules/porchlight/dist/porchlight.cjs', /^$/],
])('paths that may not last get a warning: %s %s', (node, script, warning) => {
  expect(launchWarning(launch(node, script)) ?? '').toMatch(warning);
});
