import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listPins, updatePin } from '../../src/reader/pin-requests.js';
import { folder } from '../support/folders.js';
import { testReader } from '../support/reader.js';
import { capsule, hole, makeCertificate, plain } from '../support/sites.js';

const pin = (host: string, fingerprint = 'ab'.repeat(32)) => ({
  host,
  port: 1965,
  fingerprint,
  first_seen: 1e9,
  last_seen: 1.5e9,
  expires: null,
});

test.each([
  ['.gemini/tofu.json', null],
  ['data/gopher-mcp/tofu.json', null],
  ['elsewhere/pins.json', 'GEMINI_TOFU_STORAGE_PATH'],
])('pins are taken from %s once, and the file is left alone', async (file, variable) => {
  const content = `\ufeff${JSON.stringify({ a: pin('bücher.example', `sha256:${'AB:'.repeat(31)}AB`), '::1:1965': pin('::1') })}`;
  const HOME = folder({ [file]: content });
  const env = { HOME, ...(variable && { [variable]: join(HOME, file) }) };
  const { core } = testReader(env);
  expect((await listPins(core)).entries).toMatchObject([
    { host: '::1' },
    { host: 'xn--bcher-kva.example', fingerprint: 'ab'.repeat(32), first_seen: '2001-09-09T01:46:40+00:00' },
  ]);
  await updatePin(core, { action: 'remove', host: '::1', fingerprint: 'ab'.repeat(32) });
  expect((await listPins(testReader(env).core)).entries).toHaveLength(1);
  expect(readFileSync(join(HOME, file), 'utf8')).toBe(content);
});

test('identities are found by key id or by common name, and one with no files is passed over', async () => {
  const site = await capsule({ '*': ({ identity }) => plain(identity ?? 'nobody') });
  const [byId, byName] = [await makeCertificate(), await makeCertificate()];
  const where = { host: site.host, port: site.port };
  const registry = {
    a: { ...where, path: '/a', key_id: 'f00d' },
    b: { ...where, path: '/b', key_id: null, subject: 'O=x,CN=old' },
    c: { ...where, path: '/c', key_id: 'gone' },
  };
  const files = {
    'registry.json': JSON.stringify(registry),
    'f00d.crt': byId.cert,
    'f00d.key': byId.key,
    'old.crt': byName.cert,
    'old.key': byName.key,
  };
  const { fetch } = testReader({ GEMINI_CLIENT_CERTS_STORAGE_PATH: folder(files) });
  const seen = await Promise.all([...'abc'].map(async (path) => (await fetch(`${site.url}/${path}`)).content));
  expect(seen).toEqual([byId.fingerprint, byName.fingerprint, 'nobody']);
});

test('a corrupt file stops Gemini and not Gopher', async () => {
  const [site, gopher] = [await capsule({ '*': plain('ok') }), await hole({ '*': 'ok' })];
  const { fetch, codeOf } = testReader({ HOME: folder({ '.gemini/tofu.json': '{"cut' }) });
  expect((await fetch(site.url)).error).toMatchObject({
    code: 'CERTIFICATE_STORE_UNAVAILABLE',
    message: expect.stringContaining('tofu.json'),
  });
  expect([site.requests, await codeOf(`${gopher.url}/0`)]).toEqual([[], 'text']);
});
