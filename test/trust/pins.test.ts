import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listPins, updatePin } from '../../src/reader/pin-requests.js';
import { folder } from '../support/folders.js';
import { testReader } from '../support/reader.js';
import { capsule, makeCertificate, plain } from '../support/sites.js';

const YEAR = 365 * 86_400_000;
const OK = { '*': plain('ok') };
const past = { notBefore: Date.now() - 2 * YEAR, notAfter: Date.now() - YEAR };

test('a pin is by host and port, outlives the process, and stops the request when it differs', async () => {
  const [site, neighbour] = [await capsule(OK), await capsule(OK)];
  const env = { HOME: folder() };
  const first = testReader(env);
  expect([await first.codeOf(site.url), await first.codeOf(neighbour.url)]).toEqual(['success', 'success']);

  const next = await makeCertificate();
  site.useCertificate(next);
  const { error } = await testReader(env).fetch(site.url);
  const fingerprints = { presented_fingerprint: next.fingerprint, pinned_fingerprint: site.certificate.fingerprint };
  expect(error).toMatchObject({ code: 'CERTIFICATE_CHANGED', ...fingerprints, same_key: false, pin_expired: false });
  expect(error).toMatchObject({ host: site.host, port: site.port });
  expect(error.next_step).toMatch(/interception/);
  expect(error.message + error.next_step).not.toMatch(/renew/);
  expect(site.requests).toHaveLength(2);
});

test('an expired certificate is pinned with a warning, and is still not replaced silently', async () => {
  const site = await capsule(OK, { certificate: await makeCertificate(past) });
  const { fetch } = testReader();
  expect((await fetch(site.url)).request_info.tofu_warning).toMatch(/expired/);
  expect(await testReader({ GEMINI_TOFU_REJECT_EXPIRED: 'true' }).codeOf(site.url)).toBe('CERTIFICATE_EXPIRED');
  site.useCertificate(await makeCertificate());
  const { error } = await fetch(`${site.url}/b`);
  expect(error).toMatchObject({ code: 'CERTIFICATE_CHANGED', pin_expired: true });
  expect(error.next_step).toMatch(/probably a renewal/);
});

test('a certificate from the future is not pinned', async () => {
  const site = await capsule(OK, { certificate: await makeCertificate({ notBefore: Date.now() + 3_600_000 }) });
  const { codeOf, core } = testReader();
  expect([await codeOf(site.url), await core.pins.list(null)]).toEqual(['CERTIFICATE_NOT_YET_VALID', []]);
});

test.each([
  ['u.example.org', { commonName: '*.example.org', hosts: [] }, false],
  ['example.org', { commonName: '*.org', hosts: [] }, true],
  ['u.example.org', { commonName: 'example.org', hosts: [] }, true],
  ['example.org', { commonName: 'example.org', hosts: ['other.example'] }, true],
])('%s showing %j is pinned; warned: %s', async (host, order, warned) => {
  const site = await capsule(OK, { certificate: await makeCertificate(order) });
  const result = await testReader({}, { resolver: async () => ['127.0.0.1'] }).fetch(`gemini://${host}:${site.port}/`);
  expect([result.kind, result.request_info.tofu_warning !== null]).toEqual(['success', warned]);
});

describe.skipIf(spawnSync('openssl', ['version']).status !== 0)('with certificates from openssl', () => {
  const openssl = (cwd: string, args: string) => execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' });
  function signer(keyType: string) {
    const cwd = folder();
    openssl(cwd, `req -new -nodes -subj /CN=localhost -newkey ${keyType} -keyout key -out request`);
    return (days: number) => {
      openssl(cwd, `x509 -req -in request -signkey key -days ${days} -out cert`);
      return { cert: readFileSync(join(cwd, 'cert'), 'utf8'), key: readFileSync(join(cwd, 'key'), 'utf8') };
    };
  }

  test.each(['rsa:2048', 'ed25519'])(
    'one with no extensions and a %s key is accepted, and its renewal is known by its key',
    async (keyType) => {
      const sign = signer(keyType);
      const site = await capsule(OK, { certificate: sign(30) });
      const { fetch, core } = testReader();
      expect((await fetch(site.url)).kind).toBe('success');
      site.useCertificate(sign(300));
      const { error } = await fetch(`${site.url}/b`);
      expect(error).toMatchObject({ code: 'CERTIFICATE_CHANGED', same_key: true });
      expect(error.next_step).toMatch(/is a renewal/);

      await updatePin(core, {
        action: 'pin',
        host: site.host,
        port: site.port,
        fingerprint: error.presented_fingerprint,
      });
      expect((await listPins(core)).entries[0].expires).toBeNull();
      await fetch(`${site.url}/b`);
      expect(Date.parse((await listPins(core)).entries[0].expires)).toBeGreaterThan(Date.now() + 299 * 86_400_000);
    },
  );
});

test('a pin is removed only by its own fingerprint, written in any usual way', async () => {
  const { core } = testReader();
  const update = (action: string, fingerprint: string, host = 'Bücher.example') =>
    updatePin(core, { action, host, fingerprint });
  expect(await update('pin', 'ab'.repeat(32))).toMatchObject({
    changed: true,
    host: 'xn--bcher-kva.example',
    port: 1965,
  });
  expect((await update('pin', 'ab'.repeat(32))).changed).toBe(false);
  await expect(update('remove', 'cd'.repeat(32))).rejects.toMatchObject({ code: 'FINGERPRINT_MISMATCH' });
  await expect(update('remove', 'abc')).rejects.toMatchObject({ code: 'INVALID_REQUEST' });
  expect((await update('remove', `SHA256:${Array(32).fill('AB').join(':')}`)).changed).toBe(true);
  expect((await update('remove', 'ab'.repeat(32))).changed).toBe(false);
});

test('with pinning off, any certificate will do and the tools say so', async () => {
  const site = await capsule(OK);
  const { codeOf, core } = testReader({ GEMINI_TOFU_ENABLED: 'false' });
  await codeOf(site.url);
  site.useCertificate(await makeCertificate());
  expect(await codeOf(`${site.url}/b`)).toBe('success');
  await expect(listPins(core)).rejects.toMatchObject({ code: 'TOFU_DISABLED' });
});

test('a host that is pinned only on another port is changed only when a port is named', async () => {
  const { core } = testReader();
  const update = (action: string, port?: number) =>
    updatePin(core, { action, host: 'a.test', port, fingerprint: 'ab'.repeat(32) });
  await update('pin', 1966);
  for (const action of ['pin', 'remove']) await expect(update(action)).rejects.toThrow(/only on port 1966/);
  expect(await update('pin', 1965)).toMatchObject({
    changed: true,
    message: expect.stringMatching(/1966 is unchanged/),
  });
});

test.each(['a.test:1966', 'gemini://a.test:1966/log/'])('%s names a host and its port', async (host) => {
  const update = { action: 'pin', host, fingerprint: 'ab'.repeat(32) };
  expect(await updatePin(testReader().core, update)).toMatchObject({ host: 'a.test', port: 1966, changed: true });
});
