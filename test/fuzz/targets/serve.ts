import { parseUrl } from '../../../src/formats/url.js';
import { readPage } from '../../../src/page/page.js';
import { copiedBlocks } from '../../../src/portal/pages/copied-blocks.js';
import { renderGemtext } from '../../../src/portal/render/gemtext.js';
import { renderBlocks } from '../../../src/portal/render/html.js';
import { renderMenu } from '../../../src/portal/render/menu.js';
import { routeAt } from '../../../src/portal/routes.js';
import { parseRange } from '../../../src/serve/addresses.js';
import { parseGeminiRequest } from '../../../src/serve/gemini-request.js';
import { parseGopherRequest } from '../../../src/serve/gopher-listener.js';
import { framedText } from '../../../src/serve/menu.js';
import type { FuzzTarget } from '../target.js';

const url = parseUrl('gemini://example.org/log/');
const header = { status: 20, meta: 'text/gemini', raw: Buffer.alloc(0) };

function renderCopy(body: Buffer): unknown {
  const page = readPage({ url, header, body, incomplete: null });
  if (page.kind !== 'gemtext') return null;
  const { blocks } = copiedBlocks(page, (link) => link);
  return [renderGemtext(blocks), renderMenu(blocks, url), renderBlocks(blocks)];
}

export const targets: FuzzTarget[] = [
  { name: 'Gemini request', samples: ['gemini://example.org:1965/a/../b%20c?d\r\n'], parse: parseGeminiRequest },
  {
    name: 'Gopher request',
    samples: ['/search\tquince jelly\t+\r\n'],
    parse: (line) => parseGopherRequest(line, 'localhost', 70),
  },
  {
    name: 'address range',
    samples: ['192.0.2.0/24', '::ffff:192.0.2.1', 'fe80::1%eth0/64'],
    parse: (text) => parseRange(String(text)),
  },
  { name: 'portal path', samples: ['/diff/2026-01-01/2026-02-02/'], parse: (path) => routeAt(String(path), 'q') },
  {
    name: 'plain text',
    samples: ['Title\n========\n\n  /\\_/\\   a\tb\n- some words that go on, and on, to the end\nof a line\n'],
    parse: (text) => renderBlocks([{ kind: 'plain-text', lines: String(text).split('\n') }]),
  },
  { name: 'framed text', samples: ['a\r\n.\n..b\n'], parse: framedText },
  { name: 'rendered copy', samples: ['# A\n* b c\n> d\n=> e F\n```alt\n\tg\n```\n<h> &\n'], parse: renderCopy },
];
