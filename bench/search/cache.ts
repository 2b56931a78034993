import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CACHE = fileURLToPath(new URL('../../.cache/search/', import.meta.url));

export function cachePath(name: string): string {
  mkdirSync(CACHE, { recursive: true });
  return join(CACHE, name);
}

/** Builds once, and keeps what the build measured. The record is written last, so a build that was cut short is redone. */
export async function builtOnce<Figures>(name: string, build: () => Promise<Figures>): Promise<Figures> {
  const record = cachePath(`${name}.json`);
  if (!existsSync(record)) {
    console.error(`Building ${name}…`);
    writeFileSync(record, JSON.stringify(await build()));
  }
  return JSON.parse(readFileSync(record, 'utf8')) as Figures;
}

export function folderBytes(folder: string): number {
  return readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
}
