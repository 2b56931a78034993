import { expect, test } from 'vitest';
import { parseXmlFeed } from '../../src/formats/feed-xml.js';
import { parseUrl } from '../../src/formats/url.js';
import { parseXml } from '../../src/formats/xml.js';

test.each([
  ['<title>Caf&eacute; M&uuml;ller</title>', 'Café Müller'],
  ['<title type="html">Caf&amp;eacute; &lt;i&gt;M&amp;#252;ller&lt;/i&gt;</title>', 'Café Müller'],
  ['<title>I <3 it, and a<b &copy=1</title>', 'I <3 it, and a<b &copy=1'],
  ['<title><![CDATA[<b> &amp; <3]]><!-- <i> --></title>', '<b> &amp; <3'],
  ['<title type="xhtml"><div>A <div><b>B</b></div> C</div></title>', 'A B C'],
  ['<?php echo 1 ><title>A</title>', 'A'],
  ['<title>&own;</title>', '&own;'],
])('%s is %j', (title, expected) => {
  const feed = `<!DOCTYPE feed [<!ENTITY own "expanded">]><feed><entry>${title}<link href="/a?b&copy=1"/></entry></feed>`;
  const { entries } = parseXmlFeed(feed, parseUrl('gemini://h/'));
  expect(entries).toMatchObject([{ title: expected, url: 'gemini://h/a?b&copy=1' }]);
});

test('elements of one name nest, and know their lines', () => {
  const root = parseXml('\n<outline>\n<outline text="a > b">\n\n<outline/></outline></outline>');
  const [child] = root.children;
  expect([root.line, child.line, child.attributes.text, child.children[0].line]).toEqual([2, 3, 'a > b', 5]);
});
