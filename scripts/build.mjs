// Builds dist/: the command as bundles that start fast, and the typed library.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { toolSchemas } from './tool-schemas.mjs';
import { warmCodeCache } from './warm-code-cache.mjs';

const ZOD = './node_modules/zod/v4/classic/external.js';
/** The tables of the East Asian charsets. They are read from dist/ when a page needs one. */
const TABLES = 'multi-byte.encodings.json';

// Unbundled, the Encoding Standard takes 50 ms to load. esbuild bundles a plain require(), and runs it only when called.
const bundleEncodings = {
  name: 'bundle-encodings',
  setup: ({ onLoad }) =>
    onLoad({ filter: /formats[\\/]charset\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace("load('@exodus/", "require('@exodus/"),
      loader: 'ts',
    })),
};

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
const { outputFiles } = await build({
  entryPoints: { cli: 'src/cli/main.ts', stdio: 'src/cli/stdio-main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  write: false,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: ['@modelcontextprotocol/client', `*/${TABLES}`],
  plugins: [bundleEncodings],
  // Through zod's own index files, esbuild loses the call that sets zod up when a lazily loaded module uses it too.
  alias: { zod: ZOD, 'zod/v4': ZOD, '@modelcontextprotocol/server/_shims': './scripts/sdk-shims.mjs' },
  // The launcher runs a bundle as a vm.Script: one function, with no import() and no import.meta.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl', BUILT_SCHEMAS: JSON.stringify(await toolSchemas()) },
  banner: {
    js: '(function(require,__filename){"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: '})' },
  logLevel: 'warning',
});
// esbuild leaves regular expressions unescaped, and one such character doubles the memory that the source takes.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const { path, text } of outputFiles) writeFileSync(path, text.replace(/[^\0-\x7f]/g, escaped));
copyFileSync(`node_modules/@exodus/bytes/fallback/${TABLES}`, `dist/${TABLES}`);
copyFileSync('scripts/launcher.cjs', 'dist/porchlight.cjs');
chmodSync('dist/porchlight.cjs', 0o755);
await warmCodeCache('dist/porchlight.cjs');
if (!process.argv.includes('--bin-only'))
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.lib.json'], { stdio: 'inherit' });
