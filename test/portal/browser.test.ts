// PORCHLIGHT_SCREENSHOTS=folder also saves a picture of each page. docs/portal.png is its search-light.png.
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { findProgram, skipsWithout } from '../support/programs.js';
import { capsule, gemtext } from '../support/sites.js';
import { MEMBRILLO, PATHS, plantGarden } from './garden.js';
import { openPortal } from './portal.js';

const executablePath = findProgram('chromium');
// No name resolves and no proxy is used, so the browser can reach nothing but the portal.
const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
const LOOKS = {
  light: { colorScheme: 'light', viewport: { width: 900, height: 760 } },
  dark: { colorScheme: 'dark', viewport: { width: 900, height: 760 } },
  phone: { colorScheme: 'light', viewport: { width: 320, height: 640 } },
} as const;

/** Runs in the page: the lowest contrast of any text against what lies behind it, as WCAG reckons it. */
function lowestContrast(): number {
  const luminance = (colour: string) => {
    const channels = colour.match(/[\d.]+/g).map((value) => Number(value) / 255);
    const [red, green, blue] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element: Element): string => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll('body *')].map((element) => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
    return Math.max(ratio, 1 / ratio);
  });
  return Math.min(...ratios);
}

describe.skipIf(skipsWithout('Chromium', executablePath !== undefined))('the web pages in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  async function browse(options = {}) {
    const portal = await openPortal();
    plantGarden(portal.keep);
    const baseURL = `http://127.0.0.1:${portal.portal.http.port}`;
    const context = await browser.newContext({ baseURL, ...options });
    onTestFinished(() => context.close());
    const page = await context.newPage();
    const [requests, complaints] = [[], []];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => /Content.Security/i.test(message.text()) && complaints.push(message.text()));
    return { ...portal, page, requests, complaints };
  }

  async function capture(page, name: string) {
    const folder = process.env.PORCHLIGHT_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: name !== 'search-light' });
  }

  it('are one request each, legible in light and dark, and fit a phone', async () => {
    const { page, requests, complaints } = await browse();
    for (const [name, path] of Object.entries(PATHS)) {
      await page.goto(path);
      const papers = [];
      for (const [look, { colorScheme, viewport }] of Object.entries(LOOKS)) {
        await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
        const [width, paper] = await page.evaluate(() => [
          document.documentElement.scrollWidth,
          getComputedStyle(document.body).backgroundColor,
        ]);
        expect(width, `${name}, ${look}`).toBeLessThanOrEqual(viewport.width);
        expect(await page.evaluate(lowestContrast), `${name}, ${look}`).toBeGreaterThanOrEqual(4.5);
        papers.push(paper);
        await capture(page, `${name}-${look}`);
      }
      expect(papers[0]).not.toBe(papers[1]);
    }
    expect(requests).toHaveLength(Object.keys(PATHS).length);
    expect(complaints).toEqual([]);
  });

  it('work by keyboard, with no JavaScript, from a search to a diff and a check', async () => {
    const { page } = await browse({ javaScriptEnabled: false, viewport: LOOKS.light.viewport });
    const follow = (name: string) => page.getByRole('link', { name }).first().press('Enter');
    await page.goto('/');
    for (const key of ['Tab', 'Enter', 'Tab']) await page.keyboard.press(key);
    await page.keyboard.type('roses\n');
    expect(await page.locator('mark').textContent()).toBe('roses');
    expect(await page.locator('.live').textContent()).toBe('Live on Gemini: gemini://orchard.example/log/quince.gmi');
    await follow('Quince jelly, at last');
    await page.waitForURL(/cached/);
    expect(await page.locator('meta[name=robots]').getAttribute('content')).toContain('noindex');
    await follow('History');
    await page.waitForURL(/history/);
    expect(await page.locator('.timeline li').count()).toBe(3);
    await follow('What changed');
    expect(await page.locator('del').textContent()).toContain('800 g');

    const site = await capsule({
      '/': gemtext('Home\n=> example.org/x\n'),
      '/robots.txt': gemtext('User-agent: *\nDisallow /x\n'),
    });
    await page.goto('/lint');
    await page.getByRole('textbox').fill(site.url);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Check: done' }).waitFor();
    expect(await page.locator('main').textContent()).toContain('robots-mime-type');
    await capture(page, 'lint-light');
  });

  it('open the main link of every entry in every list, on a phone too', async () => {
    const { page, robots } = await browse();
    robots('gemini://grafting.example', 'User-agent: archiver\nDisallow: /\n');
    const lists = [
      '/search?q=roots+OR+roses',
      PATHS.near,
      '/sites',
      '/feeds',
      '/latest',
      PATHS.site,
      `/backlinks?q=${MEMBRILLO}`,
    ];
    const targets = new Set<string>();
    for (const list of lists) {
      const titles = page.locator('.entries .title a');
      for (const { viewport } of [LOOKS.light, LOOKS.phone]) {
        await Promise.all([page.setViewportSize(viewport), page.goto(list)]);
        for (const href of await titles.evaluateAll((all) => all.map((link) => link.getAttribute('href'))))
          targets.add(href);
        const [response] = await Promise.all([page.waitForEvent('response'), titles.first().click()]);
        expect(response.status(), list).toBe(200);
      }
    }
    // The first of each list was clicked. To fetch the rest is quicker.
    const opened = new Set();
    for (const target of targets) opened.add(/<h1[^>]*>([^<]*)/.exec(await (await page.request.get(target)).text())[1]);
    expect([...opened].sort()).toEqual(['Cached copy', 'This page is on Gemini', 'grafting.example', 'pantry.example']);
  });

  it('wrap prose on a phone, keep a drawing whole, and mark the links that leave the archive', async () => {
    const { page } = await browse(LOOKS.phone);
    await page.goto(PATHS.text);
    const prose = page.locator('.prose', { hasText: 'sieve' });
    expect(await prose.innerText()).toContain('cook it down with its weight in sugar');
    expect(await prose.evaluate((pre) => pre.scrollWidth - pre.clientWidth)).toBe(0);
    const rows = (pre) => Math.round(pre.clientHeight / Number.parseFloat(getComputedStyle(pre).lineHeight));
    expect(await page.locator('.scrolls pre').evaluate(rows)).toBe(3);

    await page.goto('/cached?q=orchard.example');
    expect(await page.locator('.link:has(.leaves)').allInnerTexts()).toEqual([
      'A friend far away no copy, live on Gemini',
    ]);
    await page.getByRole('link', { name: 'A friend far away' }).click();
    expect(await page.locator('main').innerText()).toMatch(/needs a Gemini client[\s\S]*far\.example[\s\S]*Lagrange/);
  });

  it('show a hostile page as text, and would run no script that slipped through', async () => {
    const { page, keep, complaints } = await browse();
    const attack = '"><img src=x onerror=alert(1)></title><script>alert(1)</script>';
    keep(
      'gemini://evil.example/',
      `# ${attack}\n${attack} nettle\n=> javascript:alert(1) Press\n\`\`\`${attack}\n${attack}\n`,
    );
    for (const path of ['/cached?q=evil.example', `/search?q=${encodeURIComponent('nettle OR "><img src=x>')}`]) {
      await page.goto(path);
      expect(await page.locator('main').textContent()).toContain(path.startsWith('/cached') ? attack : '</title>');
      expect(await page.locator('img, script, [href^=javascript]').count()).toBe(0);
    }
    await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
    });
    expect(await page.title()).not.toBe('ran');
    expect(complaints).toHaveLength(1);
  });
});
