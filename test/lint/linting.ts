import { parseUrl } from '../../src/formats/url.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { lintSite } from '../../src/lint/lint-site.js';
import type { LintReport } from '../../src/lint/report.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { capsule, gemtext, hole, plain, type Routes } from '../support/sites.js';

export type Run = () => Promise<LintReport>;

/** A rule's cases. One that fails names a finding of that rule, as `severity:line`, and words of its message. */
export interface Cases {
  fails: Record<string, [run: Run, where: string, words: string, more?: object]>;
  passes: Record<string, Run>;
}

export const home = (...lines: string[]) => `# Home\n${lines.map((line) => `${line}\n`).join('')}`;
export const linking = (...targets: string[]) => home(...targets.map((target) => `=> ${target}`));
export const forAll = (...rules: string[]) => `User-agent: *\n${rules.map((rule) => `Disallow: ${rule}\n`).join('')}`;

export const inFolder =
  (files: Record<string, string | Buffer>, options = {}): Run =>
  () =>
    lintFolder(folder({ 'index.gmi': home(), ...files }), options);

export const withPage = (...lines: string[]) => inFolder({ 'index.gmi': home(...lines) });
export const withRobots = (text: string | Buffer, files = {}) => inFolder({ 'robots.txt': text, ...files });
export const withGophermap =
  (gophermap: string, files = {}): Run =>
  () =>
    lintFolder(folder({ gophermap, ...files }));

export const onCapsule =
  (routes: Routes, { server = {}, env = {}, ...options } = {}): Run =>
  async () => {
    const site = await capsule({ '/': gemtext(home()), ...routes }, await server);
    return lintSite(testCore(env), parseUrl(site.url), options);
  };

/** A capsule whose front page links to one other. */
export const serving = (path: string, reply: Routes[string], robots?: string, options = {}) =>
  onCapsule({ '/': gemtext(linking(path)), [path]: reply, ...(robots && { '/robots.txt': plain(robots) }) }, options);

/** In the replies, `@` at the end of a line stands for the hole's own host and port. */
export const onHole =
  (routes: Record<string, string | Buffer>, options = {}): Run =>
  async () => {
    const site = await hole({});
    for (const [selector, reply] of Object.entries({ '': menu('iHello\t\t@'), ...routes })) {
      const here = (text: string) =>
        text.replace(/@(?=\r?$)/gm, `${site.host}\t${site.port}`).replaceAll('$PORT', `${site.port}`);
      site.routes[selector] = typeof reply === 'string' ? here(reply) : reply;
    }
    return lintSite(testCore(), parseUrl(site.url), options);
  };

export const menu = (...lines: string[]) => `${[...lines, '.'].join('\r\n')}\r\n`;
export const PNG = Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
export const serious = ({ findings }: LintReport) => findings.filter(({ severity }) => severity !== 'advice');
