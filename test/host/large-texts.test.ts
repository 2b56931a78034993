import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { framedText } from '../../src/serve/menu.js';
import { dial, exchange } from '../serve/clients.js';
import { fakeClock, testCore } from '../support/core.js';
import { latin1 } from '../support/sites.js';
import { hosted, info } from './hosted.js';

describe('a large text', () => {
  const text = `${'.é\r\nab\n'.repeat(40_000)}.end`;

  it('is framed for Gopher as a small one is', async () => {
    const site = await hosted({
      'a.txt': text,
      'b.txt': latin1(text),
      'c.txt': Buffer.from(`\ufeff${text}`, 'utf16le'),
    });
    const replies = await Promise.all(['a', 'b', 'c'].map((name) => exchange(site.gopherPort, `/${name}.txt\r\n`)));
    const expected = [Buffer.from(text), latin1(text), Buffer.from(text)].map(framedText);
    expect(replies.map((reply, index) => reply.equals(expected[index]))).toEqual([true, true, true]);
  });

  it('keeps its label, is recoded, and becomes a menu', async () => {
    const site = await hosted({ 'a.txt': latin1(text), 'a.gmi': latin1(text) });
    expect((await site.gemini('/a.txt')).slice(0, 37)).toBe('20 text/plain; charset=windows-1252\r\n');
    expect((await site.gemini('/a.gmi')) === `20 text/gemini\r\n${text}`).toBe(true);
    expect((await site.gopher('/a.gmi')).endsWith(`${info('ab')}${info('.end')}.\r\n`)).toBe(true);
  });
});

it.each([
  ['Gemini', true],
  ['Gopher', false],
])('a reader who stalls on %s gives way to a newcomer', async (_name, secure) => {
  const clock = fakeClock();
  const files = { 'index.gmi': '# Home\n', 'big.zip': Buffer.alloc(32 * 2 ** 20) };
  const site = await hosted(files, { maxConnections: 1 }, testCore({}, { clock }));
  const stalled = dial(secure ? site.port : site.gopherPort, { secure });
  stalled.write(`${secure ? `gemini://localhost:${site.port}` : ''}/big.zip\r\n`);
  await once(stalled, 'readable');
  const ask = () => site.gopher('/').catch(() => '');
  expect(await ask()).toBe('');
  // The system's buffers may still be filling, which counts as progress.
  const askLater = () => {
    clock.advance(10_000);
    return ask();
  };
  await expect.poll(askLater, { timeout: 10_000 }).toContain('Home');
});
