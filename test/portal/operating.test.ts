// What the portal's operator uses, through the built command.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { gemini, web } from '../serve/clients.js';
import { testCore } from '../support/core.js';
import { product } from '../support/product.js';
import { capsule, gemtext, plain } from '../support/sites.js';

async function startPortal({ start }: ReturnType<typeof product>, ...flags: (string | number)[]) {
  const portal = start(['portal', '--gemini-port', 0, '--gopher-port', 'off', '--http-port', 0, '--json', ...flags]);
  const places = JSON.parse((await portal.says(/^\{[\s\S]*\}\n/))[0]);
  const stop = () => portal.child.kill() && portal.ended;
  return { ...places, stop, ask: (path: string) => gemini(places.gemini.port, path) };
}

it('holds submissions for review across a restart, and tells their owners the decision', async () => {
  const user = product();
  const routes = { '/robots.txt': plain('User-agent: porchlight\nDisallow:\n'), '/': gemtext('# Quince\n') };
  const [good, bad] = [await capsule(routes), await capsule(routes)];
  const first = await startPortal(user, '--review');
  const paths = [];
  for (const { url } of [good, bad]) {
    const page = await first.ask(`/submit?${encodeURIComponent(`${url}/?secret`)}`);
    paths.push(/Submission: waiting[\s\S]*(\/job\/\w+)/.exec(page)[1]);
  }
  expect(first.metrics).toBeNull();
  await first.stop();
  const folder = join(testCore(user.env).settings.places.dataDir, 'submissions');
  const stored = readdirSync(folder).map((name) => Object.keys(JSON.parse(readFileSync(join(folder, name), 'utf8'))));
  expect(stored).toEqual(Array(2).fill(['url', 'submittedAt']));
  expect((await user.json(['review'])).submissions.map(({ url }) => url)).toEqual([`${good.url}/`, `${bad.url}/`]);
  expect(good.connections).toBe(0);

  const second = await startPortal(user, '--review');
  expect((await user.run(['review', 'approve', good.url])).stdout).toContain('1 page can now be found');
  await user.run(['review', 'decline', '--all']);
  expect(await second.ask(paths[0])).toMatch(/Submission: done[\s\S]*1 page can now be found/);
  expect(await second.ask(`/submit?${encodeURIComponent(bad.url)}`)).toContain('Submission: declined');
  expect(bad.connections).toBe(0);
});

it('recrawls what is due, and serves metrics that hold no query or address', async () => {
  const user = product();
  const site = await capsule({ '/': gemtext('# Garden\n') });
  await user.run(['crawl', site.url]);
  Object.assign(site.routes, { '/': gemtext('# Garden\n=> gin Gin\n'), '/gin': gemtext('# Sloe\n') });
  const portal = await startPortal(user, '--recrawl', '--metrics-port', 0);
  const scrape = async () => (await web(portal.metrics.port, '/metrics')).text;
  await vi.waitFor(async () => expect(await scrape()).toContain('{kind="recrawl",outcome="done"} 1'), 30_000);
  expect(await portal.ask('/search?sloe')).toContain(`${site.url}/gin`);
  await portal.ask('/sloe');

  const metrics = await scrape();
  expect(metrics).toContain('porchlight_page_views_total{protocol="gemini",route="/search",status="ok"} 1');
  expect(metrics).toContain('porchlight_library_pages 2');
  expect(metrics).not.toMatch(/sloe|127\.0\.0\.1/);
  expect((await web(portal.http.port, '/metrics')).status).toBe(404);
  expect((await portal.stop()).code).toBe(0);
});

it('leaves a portal running in the demo, and nothing behind', async () => {
  const demo = product().start(['demo', '--portal']);
  const [, port, capsule, folder] = await demo.says(
    /http:\/\/localhost:(\d+)[\s\S]*Check (\S+),[\s\S]*The site is in (.*)\n/,
  );
  expect((await web(Number(port), '/search?q=quince')).text).toContain('quince.gmi');
  expect((await web(Number(port), '/search?q=inurl:diary')).text).not.toContain('/diary');
  const post = encodeURIComponent(`${capsule}log/2026-10-18-quince.gmi`);
  expect((await web(Number(port), `/diff?q=${post}`)).text).toContain('six jars');
  demo.child.kill('SIGINT');
  expect([(await demo.ended).code, existsSync(folder)]).toEqual([0, false]);
});
