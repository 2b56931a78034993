// Work on two things that a site chooses, such as a URL and its page. Each input holds both.
import { pageOf, targetsOf } from '../../../src/crawl/ask.js';
import { TrapDetector } from '../../../src/crawl/traps/trap-detector.js';
import { splitLines } from '../../../src/formats/clean-text.js';
import { diffLines } from '../../../src/formats/line-diff.js';
import { parseRobots } from '../../../src/formats/robots.js';
import { parseUrl, tryParseUrl } from '../../../src/formats/url.js';
import { refusalOf } from '../../../src/gate/consent.js';
import type { FuzzTarget } from '../target.js';

const LINKS = 25;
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

async function watchPage(input: Buffer): Promise<unknown> {
  const [path, text] = cutAt('\n', input);
  const [from, url] = [parseUrl(`gemini://h/${path}1`), parseUrl(`gemini://h/${path}1a`)];
  const page = pageOf({ url, header, body: Buffer.from(text), incomplete: null });
  const links = targetsOf(page).map(({ href }) => href);
  const detector = new TrapDetector(async () => null);
  return detector.watch({ href: url.href, from: from.href, page, links: links });
}

export const targets: FuzzTarget[] = [
  { name: 'links against robots.txt', samples: ['a/é?b\nDisallow: /*a*b$\nDisallow: /%61\n'], parse: judgeLinks },
  { name: 'crawled page', samples: ['n/MjA=/9f\n# A\n=> 9f2\n=> a/a/?c=9f2c41d7\n'], parse: watchPage },
  {
    name: 'two versions',
    samples: ['a\nb\n\n\nc\n\0a\n\nc\nd\n'],
    parse(input) {
      const [before, after] = cutAt('\0', input);
      return diffLines(splitLines(before), splitLines(after));
    },
  },
];
