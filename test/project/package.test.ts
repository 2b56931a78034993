// The package as a user installs it, outside the checkout.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { testEnv } from '../support/core.js';
import { folder } from '../support/folders.js';
import { capsule, plain } from '../support/sites.js';
import { localRegistry } from './registry.js';

const SLOW = 300_000;
const NPM_ENV = {
  ...process.env,
  npm_config_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

async function run(cwd: string, program: string, args: string[], env = NPM_ENV): Promise<string> {
  const shell = process.platform === 'win32' && program === 'npm';
  return (await promisify(execFile)(program, args, { cwd, env, shell })).stdout;
}

async function projectWith(source: string): Promise<string> {
  const project = folder({ 'package.json': '{ "type": "module" }' });
  const npm = {
    npm_config_registry: await localRegistry(),
    npm_config_cache: folder(),
    npm_config_noproxy: '127.0.0.1',
  };
  await run(project, 'npm', ['install', source], { ...NPM_ENV, ...npm, npm_config_offline: 'false' });
  return project;
}

async function expectDemoToRun(project: string) {
  const HOME = folder();
  const env = {
    ...NPM_ENV,
    HOME,
    XDG_DATA_HOME: HOME,
    GEMINI_TIMEOUT_SECONDS: 'not for the demo',
    npm_config_cache: folder(),
  };
  const tour = await run(project, 'npm', ['exec', '--', 'porchlight', 'demo'], env);
  for (const sight of [
    '# The sample porch',
    'Turning the compost',
    'mention "worms": 1',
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
  const project = await projectWith(join(packed, readdirSync(packed)[0]));
  await expectDemoToRun(project);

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

test.skipIf(!existsSync('.git'))('a git URL installs, builds itself and runs the demo', { timeout: SLOW }, async () => {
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
  await expectDemoToRun(await projectWith(`git+${pathToFileURL(repository)}`));
});
