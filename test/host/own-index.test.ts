import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { exchange } from '../serve/clients.js';
import { hosted } from './hosted.js';

async function indexed(files) {
  const site = await hosted(files, { index: true, lang: 'en' });
  async function read(host = 'localhost') {
    const reply = await exchange(site.port, `gemini://${host}:${site.port}/search-index.gmi.gz\r\n`, { secure: true });
    const header = '20 text/gemini+gzip; lang=en\r\n';
    expect(reply.toString('latin1', 0, header.length)).toBe(header);
    return String(gunzipSync(reply.subarray(header.length)));
  }
  return { ...site, read };
}

describe("a hosted folder's index", () => {
  it('follows each edit, deletion and new rule', async () => {
    const { root, read } = await indexed({ 'a.gmi': 'apple', 'b.gmi': 'beech', 'c.gmi': 'cedar' });
    expect(await read()).toMatch(/apple[\s\S]*beech[\s\S]*cedar/);
    writeFileSync(join(root, 'a.gmi'), 'aspen');
    expect(await read()).toContain('aspen');
    rmSync(join(root, 'b.gmi'));
    writeFileSync(join(root, 'robots.txt'), 'User-agent: indexer\nDisallow: /c\n');
    expect(await read()).not.toMatch(/apple|beech|cedar/);
  });

  it('speaks for the name and protocol that it was asked by', async () => {
    const { read, port, gopherPort } = await indexed({ 'a.gmi': 'apple' });
    for (const host of ['localhost', '127.0.0.1']) expect(await read(host)).toContain(`gemini://${host}:${port}/a.gmi`);
    const onGopher = gunzipSync(await exchange(gopherPort, '/search-index.gmi.gz\r\n'));
    expect(String(onGopher)).toContain(`gopher://localhost:${gopherPort}/1/a.gmi`);
  });

  it.runIf(process.platform !== 'win32')('holds no word of a file that is not served', async () => {
    const { root, read } = await indexed({ 'a.gmi': 'apple', '.diary.txt': 'private' });
    symlinkSync('.diary.txt', join(root, 'notes.txt'));
    expect(await read()).not.toContain('private');
  });
});
