// Packs the built command as an MCPB file, which Claude Desktop installs with one click. It takes the file's path.
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { packExtension } from '@anthropic-ai/mcpb';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const { name, version, description, license, keywords, bin } = readJson('package.json');

const MANIFEST = {
  manifest_version: '0.3',
  name,
  display_name: 'Porchlight',
  version,
  description,
  author: { name: 'The Porchlight contributors' },
  license,
  keywords,
  server: {
    type: 'node',
    entry_point: bin.porchlight,
    mcp_config: {
      command: 'node',
      args: [`\${__dirname}/${bin.porchlight}`],
      env: {
        PORCHLIGHT_DEFAULT_VIEW: 'text',
        PORCHLIGHT_FOLLOW_REDIRECTS: 'true',
        GEMINI_ALLOW_LOCAL_HOSTS: `\${user_config.allow_local_hosts}`,
        GOPHER_ALLOW_LOCAL_HOSTS: `\${user_config.allow_local_hosts}`,
      },
    },
  },
  tools_generated: true,
  user_config: {
    allow_local_hosts: {
      type: 'boolean',
      title: 'Allow local addresses',
      description: 'Let the assistant read capsules and holes on this computer and on your own network.',
      default: false,
    },
  },
  // With Node's own SQLite one file serves every system. On macOS, Claude Desktop refuses native modules like libsql.
  compatibility: { platforms: ['darwin', 'win32', 'linux'], runtimes: { node: '^22.16.0 || >=24.0.0' } },
};

const UNUSED_AT_RUN_TIME = /\.(map|[cm]?ts|cache)$/;

/** The folders of the installed dependencies. */
function dependencyFolders() {
  const { packages } = readJson('package-lock.json');
  return Object.keys(packages).filter((folder) => folder !== '' && !packages[folder].dev && existsSync(folder));
}

/** Each of libsql's binaries is 9 MB. Only this computer's goes in, so that the bundle runs on the Node that made it. */
function isForeignBinary(folder) {
  if (!folder.startsWith('node_modules/@libsql/')) return false;
  const require = createRequire(import.meta.url);
  require('libsql');
  return !Object.keys(require.cache).some((file) => file.includes(`${sep}${join(folder)}${sep}`));
}

const output = resolve(process.argv[2] ?? `${name}-${version}.mcpb`);
const staging = mkdtempSync(join(tmpdir(), 'porchlight-bundle-'));
try {
  const dependencies = dependencyFolders().filter((folder) => !isForeignBinary(folder));
  const filter = (file) => !UNUSED_AT_RUN_TIME.test(file) && file !== join('dist', 'lib');
  for (const source of ['dist', 'examples', 'LICENSE', ...dependencies])
    cpSync(source, join(staging, source), { recursive: true, dereference: true, filter });
  writeFileSync(join(staging, 'manifest.json'), JSON.stringify(MANIFEST, null, 2));
  if (await packExtension({ extensionPath: staging, outputPath: output, silent: true }))
    console.log(`Wrote ${output}. Open it with Claude Desktop to install Porchlight.`);
  else {
    console.error(`Could not write ${output}. Check that its folder is writable.`);
    process.exitCode = 1;
  }
} finally {
  rmSync(staging, { recursive: true, force: true });
}
