// Installs and builds whatever is missing or stale, so that each npm script works on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(program, args, options = {}) {
  // Standard output is left to the command that was asked for: `npm pack --json` shares it with this script.
  const { status } = spawnSync(program, args, { stdio: ['ignore', process.stderr, process.stderr], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function install() {
  // During `npm install -g`, these settings would send the build tools to the global folder too, or be refused.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(global|prefix|location|dry_run|allow_scripts)$/i.test(name),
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

/**
 * For `npm install -g git+URL`, npm runs a second npm in a temporary clone. That one inherits -g, and so puts a link to
 * the clone where the package is about to be unpacked. Once it has ended, this puts an empty folder back.
 *
 * `bundleDependencies` in package.json is for the same fault. A package that has any is unpacked before its
 * dependencies. Otherwise the first npm would write them into that folder while the second is replacing it.
 */
function undoLinkToTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: inSecondNpm, npm_config_global_prefix: prefix } = process.env;
  const clone = realpathSync('.');
  if (inSecondNpm || !prefix || !/_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(clone)) return;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'porchlight');
  if (!existsSync(installed) || realpathSync(installed) !== clone) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

function lacksPackages() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  return Object.keys({ ...dependencies, ...devDependencies }).some((name) => !existsSync(join('node_modules', name)));
}

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

undoLinkToTemporaryClone();

// A packed copy has no sources, and is built already.
if (existsSync('src')) {
  if (lacksPackages()) install();
  const inputs = ['src', ...filesIn('src'), ...filesIn('scripts'), 'package.json', 'tsconfig.json'];
  const builtAt = Math.min(changedAt('dist/porchlight.cjs'), changedAt('dist/lib/index.js'));
  if (inputs.some((file) => changedAt(file) > builtAt)) run(process.execPath, ['scripts/build.mjs']);
}
