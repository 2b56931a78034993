import { expect, it, onTestFinished } from 'vitest';
import { startServer } from '../../src/serve/server.js';
import { testCore } from '../support/core.js';
import { gemini, gopher } from './clients.js';

async function serving(answer, options = {}) {
  const services = { gemini: { answer }, gopher: { answer } };
  const server = await startServer(testCore(), { geminiPort: 0, gopherPort: 0, ...options }, services);
  onTestFinished(server.close);
  return server;
}

it('a Gemini service answers with any status, and its meta stays one line', async () => {
  const answers = { '/old': { status: 31, meta: '/new' }, '/gone': { status: 52, meta: 'Gone\r\nfor good' } };
  const { port } = (await serving(({ path }) => answers[path])).gemini;
  expect(await gemini(port, '/old')).toBe('31 /new\r\n');
  expect(await gemini(port, '/gone')).toMatch(/^52 Gone *for good\r\n$/);
});

it("the UMN client's Gopher+ request is sent on to the root menu", async () => {
  const { port } = (await serving(({ path }) => `Menu ${path}`, { geminiPort: false, publicGopherPort: 70 })).gopher;
  for (const selector of ['\t$', '/\t$']) {
    expect(await gopher(port, selector)).toMatch(/^\+-1\r\n\+INFO: 1Main menu\t\tlocalhost\t70\r\n.*\r\n\.\r\n$/s);
  }
  expect(await gopher(port, '/search\t$')).toBe('Menu /search');
});
