import { expect, test } from 'vitest';
import { parseGeminiHeader } from '../../src/formats/gemini-header.js';
import { parseUrl } from '../../src/formats/url.js';
import { readPage } from '../../src/page/page.js';
import { waysToSayHello } from '../../src/page/say-hello.js';

function waysIn(body: string, url = 'gemini://h/log/post.gmi') {
  const header = url.startsWith('gemini') ? parseGeminiHeader(Buffer.from('20 text/gemini\r\n')) : null;
  return waysToSayHello(readPage({ url: parseUrl(url), header, body: Buffer.from(body), incomplete: null }));
}
const ASH = ['mailto:ash@example.org'];

test.each([
  ['Email: ash@example.org', ASH],
  ['If any of this is of use, do reach out to ash@example.org.', ASH],
  ['## Contact\n\n* ash@example.org (checked weekly)', ASH],
  ['So much for pears.\n-- Ash <ash@example.org>', ASH],
  ['```\n| mail | ash@example.org |\n```', ASH],
  ['XMPP: ash@chat.example, email: ash@example.org', ASH],
  ['I can be reached at ash@example.org', ASH],
  ['Send comments to ash@example.org', ASH],
  ['Email me with any pear recipes at ash@example.org', ASH],
  ['Entries go to my usual email address ash@example.org', ASH],
  ['邮箱：ash@example.org', ASH],
  ['Misfin: ash@example.org', ['misfin://ash@example.org']],
  [
    'Email: b@example.org\n=> mailto:ash@example.org?subject=Hi ash@example.org',
    [`${ASH}?subject=Hi`, 'mailto:b@example.org'],
  ],
  ['=> /contact.gmi Say hi\n=> /me About & contact', ['gemini://h/contact.gmi', 'gemini://h/me']],
  ['=> https://example.org/form Contact me', ['https://example.org/form']],
])('%j offers %j', (body, ways) => {
  expect(waysIn(body)).toEqual(ways);
});

test.each([
  'Email: ash at example dot org',
  'Email: ash [at] example.org',
  'Email: ash@NOSPAM.example.org',
  'Email: ashpear@example.org (remove the fruit)',
  'Write to @ash@example.org',
  'Contact\nJabber: ash@example.org',
  'Contact: ash@example.org (XMPP)',
  'Questions? Clone git@example.org:pears.git or see gemini://ash@example.org/',
  'user = { email: "ash@example.org" }',
  '1. Elm - https://elm.example/contact\n2. The shop - sales@example.org',
  'The shop at sales@example.org never answered.',
  '```\nash@example.org\n```',
  '> Questions? Email me at elm@example.org',
  'From: Elm <elm@example.org>\nSubject: Pears',
  'I got an email from elm@example.org today.',
  'I sent an email to sales@example.org and heard nothing.',
  'Their support email is sales@example.org',
  'If you object, write to the council at plans@example.org',
  'The list is at:\nlist@example.org',
  'Name | Email\nElm Tree | elm@example.org',
  `list@example.org\n${'Pears are good.\n'.repeat(30)}`,
  '=> lenses.gmi My new contact lenses\n=> https://shop.example/contact The shop',
])('%j offers nothing', (body) => {
  expect(waysIn(body)).toEqual([]);
});

test("any address on a front or about page is the owner's, on Gopher too", () => {
  expect(waysIn('I am ash@example.org, and grow pears.', 'gemini://h/~ash/')).toEqual(ASH);
  expect(waysIn('I am ash@example.org, and grow pears.', 'gopher://h/0/about.txt')).toEqual(ASH);
  expect(waysIn('iEmail: ash@example.org\t\th\t1\n0Contact\t/c\th\t70\n', 'gopher://h/1/x')).toEqual([
    ...ASH,
    'gopher://h:70/0/c',
  ]);
});
