#!/usr/bin/env node
// The bin. It runs a bundle from V8's code cache, which Node 20 cannot do by itself: compiling is a third of start-up.
const { readFileSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const bundle = join(__dirname, process.argv.length > 2 ? 'cli.cjs' : 'stdio.cjs');
const cache = `${bundle}.${process.versions.v8}-${process.arch}.cache`;

/** V8 compares only the length of the source, so a cache from before the bundle changed must not reach it. */
function readCache() {
  try {
    return statSync(cache).mtimeMs >= statSync(bundle).mtimeMs ? readFileSync(cache) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache() {
  const partial = `${cache}.${process.pid}`;
  try {
    writeFileSync(partial, script.createCachedData());
    renameSync(partial, cache);
  } catch (error) {
    // A read-only installation only starts more slowly.
    if (error.code === 'ENOSPC') rmSync(partial, { force: true });
  }
}

/** A server that nobody has asked for a page yet needs no OpenSSL, which is a tenth of its memory. */
function requireLazily(name) {
  if (!['node:crypto', 'node:tls', 'node:dns/promises', 'node:zlib'].includes(name)) return require(name);
  let module;
  const loaded = () => {
    module ??= { ...require(name) };
    return module;
  };
  return new Proxy(
    {},
    {
      get: (_, key) => loaded()[key],
      ownKeys: () => Object.keys(loaded()),
      getOwnPropertyDescriptor: (_, key) => Object.getOwnPropertyDescriptor(loaded(), key),
    },
  );
}

const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData: readCache() });
if (script.cachedDataRejected !== false) process.once('exit', writeCache);
script.runInThisContext()(requireLazily, bundle);
