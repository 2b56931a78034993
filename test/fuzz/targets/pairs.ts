// Work on two things that a site chooses, such as a URL and its page. Each input holds both.
import { pageOf, targetsOf } from '../../../src/crawl/ask.js';
import { TrapDetector } from '../../../src/crawl/traps/trap-detector.js';
import { splitLines } from '../../../src/formats/clean-text.js';
import { diffLines } from '../../../src/formats/line-diff.js';
import { parseRobots } from '../../../src/formats/robots.js';
import { parseUrl, tryParseUrl } from '../../../src/formats/url.js';
import { refusalOf } from '../../../src/gate/consent.js';
import { crawledEntry } from '../../../src/library/search/crawled-entry.js';
import { documentOf } from '../../../src/lint/document.js';
import { LintRun } from '../../../src/lint/lint-run.js';
import { Site } from '../../../src/lint/site.js';
import type { TextPage } from '../../../src/page/page.js';
import type { FuzzTarget } from '../target.js';

const LINKS = 25;
const PAGE_AT_PATH = 'n/MjA=/9f\n# A\n=> 9f2\n=> a/a/?c=9f2c41d7\n';
const header = { status: 20, meta: 'text/gemini', raw: Buffer.alloc(0) };

function cutAt(mark: string, input: Buffer): [string, string] {
  const at = Math.max(0, input.indexOf(mark));
  return [input.toString('utf8', 0, at), input.toString('utf8', at + 1)];
}

function judgeLinks(input: Buffer): unknown {
  const [path, text] = cutAt('\n', input);
  const files = [{ folder: '/', groups: parseRobots(text) }];
  return ['gemini://h/', 'gopher://h/0/']
    .flatMap((root) => Array.from({ length: LINKS }, (_, n) => tryParseUrl(`${root}${path}-${n}`) ?? []).flat())
    .map((url) => refusalOf(files, url, ['search']));
}

/** The first line is the page's folder. */
function pageAtPath(input: Buffer) {
  const [path, text] = cutAt('\n', input);
  const body = Buffer.from(text);
  return { body, page: pageOf({ url: parseUrl(`gemini://h/${path}1a`), header, body, incomplete: null }) };
}

async function watchPage(input: Buffer): Promise<unknown> {
  const { page } = pageAtPath(input);
  const { href } = page.url;
  const links = targetsOf(page).map((target) => target.href);
  return new TrapDetector(async () => null).watch({ href, from: href.slice(0, -1), page, links });
}

function lintPage(input: Buffer): unknown {
  const { page, body } = pageAtPath(input);
  const run = new LintRun(new Site(page.url, page.url.href, 0), {});
  run.read(documentOf(page.url.href, page, body, null));
  return run.finish();
}

export const targets: FuzzTarget[] = [
  { name: 'links against robots.txt', samples: ['a/é?b\nDisallow: /*a*b$\nDisallow: /%61\n'], parse: judgeLinks },
  { name: 'crawled page', samples: [PAGE_AT_PATH], parse: watchPage },
  {
    name: 'indexed page',
    samples: [PAGE_AT_PATH],
    parse: (input) => crawledEntry(pageAtPath(input).page as TextPage, 0),
  },
  { name: 'linted page', samples: [PAGE_AT_PATH], parse: lintPage },
  {
    name: 'two versions',
    samples: ['a\nb\n\n\nc\n\0a\n\nc\nd\n'],
    parse(input) {
      const [before, after] = cutAt('\0', input);
      return diffLines(splitLines(before), splitLines(after));
    },
  },
];
