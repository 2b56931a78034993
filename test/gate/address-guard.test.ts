import net from 'node:net';
import { expect, test } from 'vitest';
import { reachOf } from '../../src/gate/address-guard.js';
import { testReader } from '../support/reader.js';
import { capsule, hole, plain } from '../support/sites.js';

// No test here connects to the address that it names: the connector records it, and dials a loopback server or nothing.
function fakeNetwork(
  names: Record<string, string[] | (() => string[])>,
  answering: Record<string, number | 'silent'> = {},
) {
  const dialled: string[] = [];
  const resolver = async (host: string) => (typeof names[host] === 'function' ? names[host]() : (names[host] ?? []));
  const connector = (address: string) => {
    dialled.push(address);
    const port = answering[address];
    if (typeof port === 'number') return net.connect({ host: '127.0.0.1', port, allowHalfOpen: true });
    const socket = new net.Socket();
    if (port !== 'silent') process.nextTick(() => socket.destroy(Object.assign(new Error(), { code: 'ENETUNREACH' })));
    return socket;
  };
  return { dialled, resolver, connector };
}
const GUARDED = { GEMINI_ALLOW_LOCAL_HOSTS: undefined, GOPHER_ALLOW_LOCAL_HOSTS: undefined };
const [PUBLIC_4, PUBLIC_6] = ['93.184.215.14', '2606:2800:21f::1'];

test.each([
  ['public', [PUBLIC_4, PUBLIC_6, '::ffff:93.184.215.14']],
  ['loopback', ['127.0.0.1', '127.9.9.9', '::1', '::ffff:127.0.0.1']],
  [
    'private',
    [
      '10.0.0.1',
      '172.16.0.1',
      '192.168.1.1',
      '100.64.0.1',
      '192.0.2.1',
      '240.0.0.1',
      'fd00::1',
      '64:ff9b::7f00:1',
      '2002:7f00:1::',
      '::7f00:1',
    ],
  ],
  [
    'forbidden',
    [
      '0.0.0.0',
      '::',
      '169.254.0.9',
      '::ffff:169.254.0.9',
      'fe80::1',
      '224.0.0.1',
      'ff02::1',
      '255.255.255.255',
      'junk',
    ],
  ],
])('%s addresses', (reach, addresses) => expect(addresses.map(reachOf)).toEqual(addresses.map(() => reach)));

test('local addresses are refused in every spelling, and if any one of a name is local', async () => {
  const network = fakeNetwork({ 'mixed.test': [PUBLIC_4, '10.0.0.1'] });
  const { codeOf } = testReader(GUARDED, network);
  for (const host of [
    '127.0.0.1',
    '0x7f.1',
    '2130706433',
    '[::1]',
    '[::ffff:7f00:1]',
    'localhost',
    'a.LOCALHOST.',
    'mixed.test',
  ]) {
    expect([await codeOf(`gemini://${host}/`), await codeOf(`gopher://${host}/`)], host).toEqual([
      'BLOCKED',
      'BLOCKED',
    ]);
  }
  expect(network.dialled).toEqual([]);
});

test('allowing local hosts opens neither link-local addresses nor denied ports', async () => {
  const network = fakeNetwork({});
  const { codeOf } = testReader({ GOPHER_ALLOWED_PORTS: '25,70' }, network);
  expect([await codeOf('gopher://169.254.0.9/'), await codeOf('gopher://127.0.0.1:25/')]).toEqual([
    'BLOCKED',
    'BLOCKED',
  ]);
  expect(network.dialled).toEqual([]);
});

test('allow-lists are applied before any look-up, to normalised names', async () => {
  const network = fakeNetwork({});
  const { codeOf } = testReader({ GEMINI_ALLOWED_HOSTS: '["Bücher.test."]', GEMINI_ALLOWED_PORTS: '1965' }, network);
  expect(await codeOf('gemini://other.test/')).toBe('INVALID_REQUEST');
  expect(await codeOf('gemini://bücher.test:1966/')).toBe('BLOCKED');
  expect(await codeOf('gemini://xn--bcher-kva.test/')).toBe('DNS_ERROR');
});

test('a name is resolved once for a fetch, so a second answer cannot redirect it', async () => {
  const site = await hole({ '*': 'ok\r\n' });
  const answers = [[PUBLIC_4], ['10.0.0.1']];
  const network = fakeNetwork({ 'shifty.test': () => answers.shift() }, { [PUBLIC_4]: site.port });
  const { codeOf } = testReader(GUARDED, network);
  expect([await codeOf('gopher://shifty.test/0/a'), await codeOf('gopher://shifty.test/0/b')]).toEqual([
    'text',
    'BLOCKED',
  ]);
  expect(new Set(network.dialled)).toEqual(new Set([PUBLIC_4]));
});

test.each([undefined, 'silent'])('the other family is tried when the first is %s', async (first) => {
  const site = await capsule({ '*': plain('ok') });
  const network = fakeNetwork(
    { 'dual.test': [PUBLIC_6, '2606:2800:21f::2', PUBLIC_4] },
    { [PUBLIC_6]: first, [PUBLIC_4]: site.port },
  );
  expect(await testReader(GUARDED, network).codeOf('gemini://dual.test/')).toBe('success');
  expect(network.dialled.slice(0, 2)).toEqual([PUBLIC_6, PUBLIC_4]);
});

test('an international name has one form in SNI, the request and the pin, and an address has no SNI', async () => {
  const site = await capsule({ '*': plain('ok') });
  const { fetch, core } = testReader(
    {},
    fakeNetwork({ 'xn--bcher-kva.test': [PUBLIC_4] }, { [PUBLIC_4]: site.port, [PUBLIC_6]: site.port }),
  );
  await fetch('gemini://Bücher.test/');
  await fetch(`gemini://[${PUBLIC_6}]:1965/`);
  const pages = site.requests.filter(({ target }) => target === '/');
  expect(pages.map(({ line, socket }) => [line, socket.servername])).toEqual([
    ['gemini://xn--bcher-kva.test/', 'xn--bcher-kva.test'],
    [`gemini://[${PUBLIC_6}]/`, false],
  ]);
  expect((await core.pins.list(null)).map(({ host }) => host)).toEqual([PUBLIC_6, 'xn--bcher-kva.test']);
});

test('a resolver that never answers is given up on at the deadline', async () => {
  const { codeOf } = testReader({ GEMINI_TIMEOUT_SECONDS: '0.1' }, { resolver: () => new Promise(() => {}) });
  expect(await codeOf('gemini://slow.test/')).toBe('DNS_ERROR');
});
