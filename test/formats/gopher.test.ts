import fc from 'fast-check';
import { expect, test } from 'vitest';
import { errorLineOf, formatMenuLine, parseGopherMenu } from '../../src/formats/gopher-menu.js';
import { unframeText } from '../../src/formats/gopher-text.js';
import { soundsTemporary } from '../../src/formats/gopher-trouble.js';
import { absoluteSelector, parseGophermap } from '../../src/formats/gophermap.js';
import { SEEDED } from '../support/reader.js';
import { latin1 } from '../support/sites.js';

test.each([
  ['0T\t/a b.txt\th\t70', { type: '0', url: 'gopher://h:70/0/a%20b.txt' }],
  ['1T\t/feed\th\t70', { url: 'gopher://h:70/1/feed' }],
  ['1T\t/cgi?x#y\tH.\t 7070 \t+', { url: 'gopher://h:7070/1/cgi%3Fx%23y' }],
  ['0T\t/caf\xe9\th\t70', { selector: '/café', url: 'gopher://h:70/0/caf%E9' }],
  ['XT\t/a\th\t70', { type: 'X', url: 'gopher://h:70/X/a' }],
  ['hW\tURL:https://example.org/\th\t70', { url: 'https://example.org/' }],
  ['hW\t/URL:mailto:a@example.org\t\t', { url: 'mailto:a@example.org' }],
  ['iHi\t\tnull.host\t1', { type: 'i', title: 'Hi', url: '' }],
  ['3Oops\t\terror.host\t1', { type: '3', url: '' }],
  ['\t\th\t70', { type: 'i', title: '', url: '' }],
  ['1T\t/a', { type: 'i', title: 'T', url: '' }],
  ['1T\t/a\th\tseventy', { type: 'i', title: 'T', url: '' }],
  ['1T\t/a\th/x?\t70', { type: 'i', url: '' }],
  ['1999 was fun', { type: 'i', title: '1999 was fun' }],
  ['\x1b[31mred\t/x\th\t70', { type: 'i', title: 'red', url: '' }],
])('the menu line %j', (line, expected) =>
  expect(parseGopherMenu(latin1(`${line}\r\n.\r\n`))).toMatchObject([expected]),
);

test('a menu may have bare LF line ends, and stops at its dot', () => {
  expect(parseGopherMenu(latin1('iHi\t\th\t1\n.\niAfter\t\th\t1\n'))).toMatchObject([{ title: 'Hi' }]);
});

test('a mirror has the type of the item before it', () => {
  expect(parseGopherMenu(latin1('0A\t/a\th\t70\r\n+A\t/a\tm\t70\r\n'))[1].url).toBe('gopher://m:70/0/a');
});

test('whatever a title holds, a written line reads back as one item', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), (title) => {
    const line = formatMenuLine({ type: '0', title, selector: '/a', host: 'h', port: 70 });
    expect(parseGopherMenu(Buffer.from(line))).toMatchObject([{ url: 'gopher://h:70/0/a' }]);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['3Not found\t\terror.host\t1\r\n.\r\n', 'Not found'],
  ["3 '/x' does not exist\t\terror.host\t1\r\niSee the root menu\t\tnull.host\t1\r\n.\r\n", "'/x' does not exist"],
  ['3No such file\tErr\r\n', 'No such file'],
  [
    'Error: File or directory not found! (null)\r\n___\r\n  Gophered by Gophernicus/3\r\n',
    'File or directory not found!',
  ],
  ['Error: Access denied! is what it said, and here is the story.\r\nOnce...\r\n', null],
  ['3 blind mice\r\n', null],
  ['3.1\t4.1\t5.9\t2.6\n', null],
  ['3\t1\t4\t1\n5\t9\t2\t6\n', null],
  ['3Closed today\t\th\t1\r\n1Archive\t/a\th\t70\r\n.\r\n', null],
])('the reply %j is the error %j', (reply, message) => expect(errorLineOf(latin1(reply))).toBe(message));

test.each([
  ['..a\r\n.\r\n', '.a\n'],
  ['a\r\n', 'a\n'],
  ['..a\r\n', '..a\n'],
  ['a\n.\nb\n', 'a\n.\nb\n'],
  ['a\r\n.', 'a\n'],
  ['.\r\n', ''],
  ['The end.\n', 'The end.\n'],
  ['a\rb\r', 'a\nb\n'],
])('the text %j is %j', (framed, text) => expect(unframeText(framed).text).toBe(text));

test('framing any text and unframing it gives it back', () => {
  const property = fc.property(fc.array(fc.oneof(fc.string(), fc.constantFrom('.', '..', '.a'))), (lines) => {
    const framed = `${lines.map((line) => `${line.replace(/^\./, '..')}\r\n`).join('')}.\r\n`;
    expect(unframeText(framed).text).toBe(lines.map((line) => `${line}\n`).join(''));
  });
  fc.assert(property, SEEDED);
});

test('a gophermap has text, directives and items with parts left out', () => {
  expect(
    parseGophermap('!Home\n# note\n-----\n-hidden\n0a.txt\t\n1Far\t/\tfar.example\t70\n*\nunread\n'),
  ).toMatchObject([
    { kind: 'title', text: 'Home' },
    { kind: 'comment' },
    { kind: 'info', text: '-----' },
    { kind: 'directive' },
    { kind: 'item', selector: 'a.txt', host: null, line: 5 },
    { kind: 'item', selector: '/', host: 'far.example', port: '70' },
    { kind: 'listing' },
  ]);
  expect(['a', '/b', 'URL:c'].map((selector) => absoluteSelector(selector, '/d/'))).toEqual(['/d/a', '/b', 'URL:c']);
});

test.each([
  ['Server busy', true],
  ['Temporarily unavailable, try again', true],
  ["'/busy' is not there", false],
  ['busy.txt is not there', false],
  ['File not found. Check the selector and try again.', false],
])('the error "%s" is temporary: %s', (text, expected) => expect(soundsTemporary(text)).toBe(expected));

test('a selector that is too long for any URL makes its line an info line', () => {
  const typeWith = (length: number) => parseGopherMenu(Buffer.from(`0Long\t${'a'.repeat(length)}\th\t70\r\n`))[0].type;
  expect([typeWith(8000), typeWith(9000)]).toEqual(['0', 'i']);
});
