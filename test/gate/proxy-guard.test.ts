import { expect, test } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { checkProxy } from '../../src/gate/proxy-guard.js';
import { proxyIn } from '../../src/settings/proxy.js';
import { testReader } from '../support/reader.js';
import { capsule, hole, plain } from '../support/sites.js';

const PROXY = 'socks5://ash:sesame@127.0.0.1:1';

test.each(['ALL_PROXY', 'all_proxy', 'SOCKS_PROXY'])('with %s, no lookup and no connection is made', async (name) => {
  const [site, burrow] = [await capsule({ '*': plain('ok') }), await hole({})];
  const lookups = [];
  const resolver = async (host) => (lookups.push(host) ? ['127.0.0.1'] : []);
  const { fetch } = testReader({ [name]: PROXY, HTTP_PROXY: PROXY }, { resolver });
  for (const url of [site.url, burrow.url, `gemini://ash.test:${site.port}/`]) {
    const result = await fetch(url);
    expect(result.error).toMatchObject({
      code: 'BLOCKED',
      message: expect.stringContaining(name),
      next_step: expect.stringContaining('NO_PROXY'),
    });
    expect(JSON.stringify(result)).not.toContain('sesame');
  }
  expect([lookups, site.requests, burrow.requests]).toEqual([[], [], []]);
});

test.each([{ ALL_PROXY: PROXY, no_proxy: '127.0.0.1' }, { ALL_PROXY: ' ' }, { HTTPS_PROXY: PROXY }])(
  'with %j, the page is read',
  async (env) => {
    const site = await capsule({ '*': plain('ok') });
    expect((await testReader(env).fetch(site.url)).content).toBe('ok');
  },
);

test.each([
  ['*', 'ash.test', true],
  ['birch.test, ASH.test.', 'ash.test', true],
  ['birch.test ash.test', 'www.ash.test', true],
  ['.ash.test', 'ash.test', true],
  ['*.ash.test', 'www.ash.test', true],
  ['ash.test', 'flash.test', false],
  ['bücher.test', 'xn--bcher-kva.test', true],
  ['ash.test:1965', 'ash.test', true],
  ['ash.test:70', 'ash.test', false],
  ['::1', '[::1]', true],
  ['[0::1]:1965', '[::1]', true],
  ['192.0.2.0/24', '192.0.2.7', true],
  ['192.0.2.0/24', '192.0.3.7', false],
  ['192.0.2.0/24', '[2001:db8::1]', false],
  ['2001:db8::/32', '[2001:db8::1]', true],
  ['192.0.2.0/24', 'ash.test', false],
  ['2.7', '192.0.2.7', false],
  [',.,<local>,*.', 'ash.test', false],
])('NO_PROXY=%s and %s: %s', (NO_PROXY, host, isDirect) => {
  const check = expect(() => checkProxy(parseUrl(`gemini://${host}/`), proxyIn({ ALL_PROXY: PROXY, NO_PROXY })));
  (isDirect ? check.not : check).toThrow(/ALL_PROXY/);
});
