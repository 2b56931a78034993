import { appendFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dayOf } from '../../formats/time.js';
import type { SiteSearchResults } from '../../library/site-search/results.js';
import type { FeedResult } from '../../page/results/feed.js';
import type { FetchResult } from '../../page/results/fetch.js';
import type { News } from '../../page/results/following.js';
import { paint, print } from '../terminal/output.js';
import { type DemoSite, POST, withDemoSite } from './site.js';

type ToolResult = FetchResult | FeedResult | News | (SiteSearchResults & { kind: 'site_search' });

export async function runTour(signal: AbortSignal): Promise<void> {
  await withDemoSite(signal, async (site) => {
    print(`A sample site is up on this computer, at ${site.capsule} and ${site.hole}.`);
    await asAnAssistant(site);
    await following(site);
    await atTheTerminal(site);
  });
  print('\nThe sample site and its data are gone again. For a real capsule, try: porchlight fetch geminiprotocol.net');
}

async function asAnAssistant({ call, capsule, hole }: DemoSite): Promise<void> {
  const show = async (title: string, tool: string, args: Record<string, unknown>): Promise<void> =>
    printStep(title, `${tool} ${JSON.stringify(args)}`, summaryOf(await call<ToolResult>(tool, args)));

  await show('A page, as an assistant reads it over MCP', 'gemini_fetch', { url: `${capsule}/`, view: 'text' });
  await show('A feed', 'feed_fetch', { url: `${capsule}/log/` });
  await show('A Gopher menu', 'gopher_fetch', { url: `${hole}/1/log/`, view: 'text' });
  await show('A Gopher search', 'gopher_fetch', { url: `${hole}/7/search`, search: 'worms', view: 'text' });
  const question = { url: `${capsule}/`, query: 'how do I make quince jelly?' };
  await show('A question, answered by looking round the site', 'site_search', question);
  await show('A refusal by robots.txt', 'gemini_fetch', { url: `${capsule}/diary/` });
}

async function following({ call, run, folder, capsule }: DemoSite): Promise<void> {
  const followed = await run('follow', `${capsule}/`);
  printStep(
    'Following a site by its front page',
    `porchlight follow ${capsule}/ && porchlight news`,
    followed + (await run('news')),
  );
  await writeFile(join(folder, 'log', 'medlars.gmi'), '# Medlars\n\nPicked after the first frost.\n');
  await appendFile(join(folder, 'log', 'index.gmi'), '=> medlars.gmi 2026-11-15 Medlars\n');
  const args = { refresh: true };
  printStep(
    'What is new for an assistant, once a post has been added',
    `whats_new ${JSON.stringify(args)}`,
    summaryOf(await call<News>('whats_new', args)),
  );
}

async function atTheTerminal({ run, folder, capsule }: DemoSite): Promise<void> {
  const show = async (title: string, ...args: string[]): Promise<void> =>
    printStep(title, `porchlight ${args.join(' ')}`, await run(...args));

  await show('A crawl, with versions kept', 'crawl', `${capsule}/`, '--archive');
  await show('A search of the library', 'search', 'quince', 'jelly');
  await appendFile(join(folder, POST), '=> marmalade.gmi Next: marmalade\n');
  await run('archive', 'save', `${capsule}/${POST}`);
  await show(
    'An archived version, against the post as it has just been edited',
    'archive',
    'diff',
    `${capsule}/${POST}`,
  );
  await show('A lint, which finds that the new link leads nowhere', 'lint', 'capsule');
}

function summaryOf(result: ToolResult): string {
  if (result.kind === 'error')
    return `${result.error.code}: ${result.error.message}\nnext_step: ${result.error.next_step}`;
  if (result.kind === 'feed' || result.kind === 'news')
    return result.entries.map(({ updated, title }) => `${updated && dayOf(updated)}  ${title}`).join('\n');
  if (result.kind === 'site_search') {
    const pages = result.results.map(({ title, url, snippet }) => `${title}  ${url}\n  ${snippet ?? ''}`);
    return [...pages, result.message].join('\n');
  }
  if (!('text' in result)) return JSON.stringify(result);
  return `${result.text}${result.say_hello ? `\nsay_hello: ${result.say_hello.join(' ')}` : ''}`;
}

function printStep(title: string, request: string, answer: string): void {
  const indented = answer.trimEnd().replace(/^(?=.)/gm, '    ');
  print(`\n${paint('bold', title)}\n  ${paint('cyan', request)}\n\n${indented}`);
}
