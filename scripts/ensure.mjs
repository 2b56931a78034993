// Installs and builds whatever is missing or stale, so that each npm script works on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(program, args, options = {}) {
  // Standard output is left to the command that was asked for: `npm pack --json` shares it with this script.
  const { status } = spawnSync(program, args, { stdio: ['ignore', process.stderr, process.stderr], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function install() {
  // During `npm install -g`, these settings would send the build tools to the global folder too.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(global|prefix|location|dry_run)$/i.test(name),
  );
  const options = { env: Object.fromEntries(inherited) };
  const args = [
    existsSync('package-lock.json') ? 'ci' : 'install',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
  ];
  const npm = process.env.npm_execpath;
  if (npm?.endsWith('npm-cli.js')) run(process.execPath, [npm, ...args], options);
  else run('npm', args, { ...options, shell: process.platform === 'win32' });
}

/** Without --install-links, a global install from git leaves only a link to this clone, which npm then deletes. */
function isLinkedTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global_prefix: prefix } = process.env;
  if (!gitUrl || !prefix) return false;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'porchlight');
  return existsSync(installed) && realpathSync(installed) === realpathSync('.');
}

function lacksPackages() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  return Object.keys({ ...dependencies, ...devDependencies }).some((name) => !existsSync(join('node_modules', name)));
}

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

if (isLinkedTemporaryClone()) {
  const url = process.env._PACOTE_NO_PREPARE_.split('\n').at(-1);
  console.error(`npm needs one more flag to install from git. Run: npm install -g --install-links ${url}`);
  process.exit(1);
}

// A packed copy has no sources, and is built already.
if (existsSync('src')) {
  if (lacksPackages()) install();
  const inputs = ['src', ...filesIn('src'), ...filesIn('scripts'), 'package.json', 'tsconfig.json'];
  const builtAt = Math.min(changedAt('dist/porchlight.cjs'), changedAt('dist/lib/index.js'));
  if (inputs.some((file) => changedAt(file) > builtAt)) run(process.execPath, ['scripts/build.mjs']);
}
