// The package as a user installs it, outside the checkout.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { getMcpConfigForManifest, unpackExtension, validateManifest } from '@anthropic-ai/mcpb';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, test } from 'vitest';
import { ASSISTANT_SETTINGS } from '../../src/cli/setup.js';
import { testEnv } from '../support/core.js';
import { folder } from '../support/folders.js';
import { connect } from '../support/product.js';
import { capsule, hole, latin1, plain } from '../support/sites.js';
import { localRegistry } from './registry.js';

const SLOW = 300_000;
const NPM_ENV = {
  ...process.env,
  npm_config_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

async function run(cwd: string, program: string, args: string[], env = NPM_ENV): Promise<string> {
  const shell = process.platform === 'win32' && !program.endsWith('.exe') && program !== 'git';
  return (await promisify(execFile)(program, args, { cwd, env, shell })).stdout;
}

/** npm's settings for installing from what this checkout has, into a cache and a global folder of the test's own. */
async function installerEnv() {
  return {
    ...NPM_ENV,
    npm_config_offline: 'false',
    npm_config_registry: await localRegistry(),
    npm_config_cache: folder(),
    npm_config_prefix: folder(),
    npm_config_noproxy: '127.0.0.1',
    // From version 12, npm refuses git URLs by default.
    npm_config_allow_git: 'all',
  };
}

async function expectDemoToRun(bin: string) {
  const HOME = folder();
  const env = { ...NPM_ENV, HOME, XDG_DATA_HOME: HOME, GEMINI_TIMEOUT_SECONDS: 'not for the demo' };
  const tour = await run(folder(), bin, ['demo'], env);
  for (const sight of [
    '# The sample porch',
    'Turning the compost',
    'full of worms at the edges',
    'it has no self-index. Read',
    'BLOCKED_BY_ROBOTS',
    '+=> marmalade.gmi',
    'broken-link',
  ]) {
    expect(tour).toContain(sight);
  }
  expect(readdirSync(HOME)).toEqual([]);
}

test('the tarball runs the demo, and is a typed library', { timeout: SLOW }, async () => {
  const packed = folder();
  await run('.', 'npm', ['pack', '--ignore-scripts', '--pack-destination', packed]);
  const project = folder({ 'package.json': '{ "type": "module" }' });
  await run(project, 'npm', ['install', join(packed, readdirSync(packed)[0])], await installerEnv());
  await expectDemoToRun(join(project, 'node_modules/.bin/porchlight'));

  const site = await capsule({ '*': plain('hello') });
  const program = `
    import { createReader, parseGemtext } from 'porchlight';
    const reader = createReader({ gemini: { timeoutSeconds: 20 } });
    const page = await reader.fetch('${site.url}');
    // @ts-expect-error: only some kinds have content.
    page.content;
    if (page.kind === 'success') console.log(page.content, parseGemtext('# a')[0]?.type);
    await reader.close();`;
  cpSync(folder({ 'use.ts': program }), project, { recursive: true });
  const options = [
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--typeRoots',
    resolve('node_modules/@types'),
    '--types',
    'node',
  ];
  await run(project, process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...options, 'use.ts']);
  expect(await run(project, process.execPath, ['use.js'], testEnv())).toBe('hello heading\n');
});

test.skipIf(!existsSync('.git'))('one command installs globally from a git URL', { timeout: SLOW }, async () => {
  const repository = folder();
  const files = (await run('.', 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']))
    .split('\0')
    .filter(existsSync);
  // The lock file's checksums are those of the public tarballs, which the local registry packs anew.
  for (const file of files.filter((each) => each !== 'package-lock.json')) cpSync(file, join(repository, file));
  for (const args of [
    'init',
    'add .',
    '-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm test',
  ]) {
    await run(repository, 'git', args.split(' '));
  }
  const env = await installerEnv();
  await run(folder(), 'npm', ['install', '-g', `git+${pathToFileURL(repository)}`], env);
  await expectDemoToRun(join(env.npm_config_prefix, process.platform === 'win32' ? '' : 'bin', 'porchlight'));
});

test('the MCPB file is valid, and works where it is unpacked', { timeout: SLOW }, async () => {
  const mcpbPath = join(folder(), 'porchlight.mcpb');
  await run('.', process.execPath, ['scripts/bundle.mjs', mcpbPath]);
  const extensionPath = join(folder(), 'Claude Extensions');
  expect(await unpackExtension({ mcpbPath, outputDir: extensionPath, silent: true })).toBe(true);
  expect(validateManifest(join(extensionPath, 'manifest.json'))).toBe(true);

  const { command, args, env } = await getMcpConfigForManifest({
    manifest: JSON.parse(readFileSync(join(extensionPath, 'manifest.json'), 'utf8')),
    extensionPath,
    systemDirs: {},
    userConfig: { allow_local_hosts: true },
    pathSeparator: sep,
  });
  expect(env).toMatchObject(ASSISTANT_SETTINGS);
  const start = (extraEnv = {}) => {
    const userEnv = testEnv({ GEMINI_ALLOW_LOCAL_HOSTS: 'false', ...env, ...extraEnv });
    return connect(new StdioClientTransport({ command, args, env: userEnv, cwd: folder(), stderr: 'ignore' }));
  };

  // A rare charset and a new identity each need a package that is loaded only then.
  const site = await capsule({ '/': latin1('20 text/gemini; charset=cp437\r\n# Caf\x82\n') });
  const { fetch, call } = await start();
  expect(await fetch(site.url)).toMatchObject({ text: expect.stringContaining('# Café') });
  expect(await call('gemini_client_cert_update', { action: 'create', url: site.url })).toMatchObject({ changed: true });

  // As on a BSD with an old Node. The flag came with the module, so Node 20 has neither.
  rmSync(join(extensionPath, 'node_modules/libsql'), { recursive: true, force: true });
  const bare = await start(isBuiltin('node:sqlite') ? { NODE_OPTIONS: '--no-experimental-sqlite' } : {});
  for (const url of [site.url, (await hole({})).url]) {
    expect((await bare.fetch(url)).error).toMatchObject({
      code: 'SQLITE_MISSING',
      next_step: expect.stringContaining('Node 24'),
    });
  }
});

test("the Docker image has an assistant's settings", () => {
  for (const [name, value] of Object.entries(ASSISTANT_SETTINGS))
    expect(readFileSync('Dockerfile', 'utf8')).toMatch(new RegExp(`^ENV .*${name}=${value}\\b`, 'm'));
});
