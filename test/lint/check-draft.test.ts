import { expect, test } from 'vitest';
import { checkDraft } from '../../src/lint/check-draft.js';
import { product } from '../support/product.js';

test.each([
  ['a sound page', '# Home\n=> about.gmi\tAbout\n=> gemini://ash.test/ Ash\n', []],
  ['an open block', '# Home\r\n```\r\nnever closed\r\n', ['gemtext-preformatted:2']],
  ['links', '# Home\n=> www.ash.test Ash\n=> gemini://localhost/a Me\n', ['link-host:3', 'link-syntax:2']],
  ['a sound gophermap', 'Welcome\n1Phlog\tphlog\n0About\tabout.txt\n', []],
  ['a page with a table', '```Yields\n1990\t4\n1991\t5\n```\n', ['gemtext-title:null']],
  ['a gophermap with spaces for a tab', '1Phlog\t/phlog\n0About    /about.txt\n', ['gophermap:2']],
])('%s', (_, text, faults) => {
  const { findings, robots } = checkDraft(text, 0);
  expect([findings.map(({ rule, line }) => `${rule}:${line}`).sort(), robots]).toEqual([faults, []]);
});

test('capsule_check takes a draft, says that links were not checked, and wants one thing to check', async () => {
  const { call } = await product().mcp();
  expect(await call('capsule_check', { text: '=> a.gmi A\n' })).toMatchObject({
    findings: [{ rule: 'gemtext-title', url: 'draft' }],
    not_checked: [{ why: expect.stringContaining('Links were not checked') }],
  });
  for (const args of [{}, { url: 'gemini://127.0.0.1:1/', text: '# Home' }])
    expect((await call('capsule_check', args)).error.code).toBe('INVALID_REQUEST');
});
