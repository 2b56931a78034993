// Builds dist/: the command as bundles that start fast, and the typed library.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const ZOD = './node_modules/zod/v4/classic/external.js';

const bundle = (entry, outfile) =>
  build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    external: ['pg', '@modelcontextprotocol/client'],
    // Through zod's own index files, esbuild loses the call that sets zod up when a lazily loaded module uses it too.
    alias: { zod: ZOD, 'zod/v4': ZOD },
    // The bundle runs as a vm.Script, which has no import() of its own.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: '"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;' },
    logLevel: 'warning',
  });

rmSync('dist', { recursive: true, force: true });
await Promise.all([bundle('src/cli/main.ts', 'dist/cli.cjs'), bundle('src/cli/stdio-main.ts', 'dist/stdio.cjs')]);
copyFileSync('scripts/launcher.cjs', 'dist/porchlight.cjs');
chmodSync('dist/porchlight.cjs', 0o755);
if (!process.argv.includes('--bin-only'))
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
