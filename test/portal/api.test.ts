import { spawn } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { openPortal, q } from './portal.js';

const SITE = 'gemini://garden.example';

describe("the portal's answers for programs", () => {
  it('are what the commands print, less what is barred to webproxy', async () => {
    const { web, gemini, keep, robots, command } = await openPortal();
    keep(`${SITE}/`, '# Garden\nA medlar.\n=> a 2026-03-01 Pears\n=> b 2026-04-01 Plums\n');
    keep(`${SITE}/a`, '# Pears\nNo medlar.\n');
    const ask = async (path: string) => JSON.parse((await web(`/api/${path}`)).text);
    const questions = [
      ['search?q=medlar&limit=1&offset=1', 'search medlar --limit 1 --offset 1'],
      ['feeds', 'feeds'],
      [`backlinks?q=${q(`${SITE}/a`)}`, `backlinks ${SITE}/a`],
      ['history?url=garden.example/a', `archive history ${SITE}/a`],
    ];
    await Promise.all(questions.map(async ([path, line]) => expect(await ask(path)).toEqual(await command(line))));

    expect((await ask('sites')).total).toBe(1);
    robots(SITE, 'User-agent: webproxy\nDisallow: /\n');
    for (const path of ['search?q=medlar', 'sites', 'feeds', `backlinks?q=${SITE}/a`]) {
      expect((await ask(path)).total, path).toBe(0);
    }
    expect((await ask(`history?q=${SITE}/a`)).captures).toEqual([]);
    expect(await gemini('/api/sites')).toMatch(/^51 /);
  });

  it('are JSON when they refuse too', async () => {
    const { web } = await openPortal({ exempt: [], limit: { requests: 5, seconds: 600 } });
    const ask = async (path: string) => {
      const { status, headers, text } = await web(path);
      return { http: status, type: headers['content-type'], ...JSON.parse(text) };
    };
    expect(await ask('/health')).toMatchObject({ http: 200, type: 'application/json', status: 'ok' });
    const refusals = [
      ['/api/search', 400, { code: 'INVALID_REQUEST', message: 'Give q, the words to search for.' }],
      ['/api/sites?limit=101', 400, { message: 'Give limit as a whole number from 1 to 100.' }],
      ['/api/history?q=https://example.org/', 400, { code: 'INVALID_REQUEST' }],
      ['/api/constructor', 404, { message: expect.stringContaining('/api/search') }],
      ['/api/sites', 429, { code: 'SLOW_DOWN', retry_after_seconds: 60 }],
    ] as const;
    for (const [path, http, error] of refusals) expect(await ask(path)).toMatchObject({ http, kind: 'error', error });
  });

  it('say that the portal is unwell when no worker can read the library', async () => {
    const { web } = await openPortal({
      startWorker: () => spawn(process.execPath, ['-e', ''], { stdio: ['ignore', 'ignore', 'ignore', 'ipc'] }),
    });
    const { status, text } = await web('/health');
    expect([status, JSON.parse(text).status]).toEqual([503, 'unavailable']);
  });
});
