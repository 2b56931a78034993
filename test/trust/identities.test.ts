import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCertificate } from '../../src/formats/certificate.js';
import { listIdentityScopes, parseScope, updateIdentity } from '../../src/reader/identity-requests.js';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { testReader } from '../support/reader.js';
import { capsule, makeCertificate, plain } from '../support/sites.js';

const MEMBERS = { '*': ({ identity }) => plain(identity ?? 'nobody') };

describe.each(['TLSv1.2', 'TLSv1.3'])('over %s', (maxVersion) => {
  test('an identity goes to its scope alone', async () => {
    const site = await capsule({ ...MEMBERS, '/club/out': '30 /lobby\r\n' }, { maxVersion });
    const otherPort = await capsule(MEMBERS);
    const { core, fetch } = testReader();
    const { fingerprint } = await updateIdentity(core, { action: 'create', url: `${site.url}/club/?ignored` });
    const seenAt = async (url: string) => (await fetch(url, { follow_redirects: true })).content;
    for (const path of ['/club', '/club/', '/club/a/b?c']) expect(await seenAt(site.url + path)).toBe(fingerprint);
    for (const path of ['/', '/clubhouse', '/club/../x', '/club/..%2Fx', '/club/out'])
      expect(await seenAt(site.url + path), path).toBe('nobody');
    expect(await seenAt(`${otherPort.url}/club/`)).toBe('nobody');
    expect(site.requests.find(({ target }) => target === '/robots.txt').identity).toBeUndefined();
    expect('client_cert_warning' in (await fetch(`${site.url}/club/`)).request_info).toBe(maxVersion === 'TLSv1.2');
  });

  test('no identity reaches a server whose certificate has changed', async () => {
    const site = await capsule(MEMBERS, { maxVersion });
    const { core, codeOf } = testReader();
    await codeOf(site.url);
    await updateIdentity(core, { action: 'create', url: site.url });
    site.useCertificate(await makeCertificate());
    for (let n = 0; n < 10; n++) expect(await codeOf(`${site.url}/${n}`)).toBe('CERTIFICATE_CHANGED');
    expect(site.identitiesSeen).toEqual([]);
    expect(site.pages()).toEqual(['/']);
  });
});

test('a page seen with an identity is not replayed without it, and the key leaves the disk', async () => {
  const site = await capsule(MEMBERS);
  const { core, fetch } = testReader();
  const { fingerprint } = await updateIdentity(core, { action: 'create', url: site.url });
  const keyLine = (await core.identities.find(fingerprint)).key.split('\n')[2];
  expect((await fetch(site.url)).content).toBe(fingerprint);

  const remove = (given?: string) => updateIdentity(core, { action: 'remove', url: site.url, fingerprint: given });
  await expect(remove()).rejects.toMatchObject({ code: 'INVALID_REQUEST' });
  await expect(remove('ab'.repeat(32))).rejects.toMatchObject({ code: 'FINGERPRINT_MISMATCH' });
  expect([(await remove(fingerprint)).changed, (await remove(fingerprint)).changed]).toEqual([true, false]);
  expect((await fetch(site.url)).content).toBe('nobody');
  const { dataDir } = core.settings.places;
  expect(readdirSync(dataDir).filter((name) => readFileSync(join(dataDir, name)).includes(keyLine))).toEqual([]);
});

test('a second identity is refused within a scope, and the narrowest scope wins', async () => {
  const { core } = testReader();
  const create = (url: string) => updateIdentity(core, { action: 'create', url });
  const narrow = await create('gemini://h.test/a/b');
  await expect(create('gemini://h.test/a/b/c')).rejects.toMatchObject({ code: 'CERTIFICATE_EXISTS' });
  await create('gemini://h.test/');
  expect((await core.identities.forUrl(parseScope('gemini://h.test/a/b/c'))).fingerprint).toBe(narrow.fingerprint);
  expect((await listIdentityScopes(core, 'H.test')).entries.map(({ url }) => url)).toEqual([
    'gemini://h.test/',
    'gemini://h.test/a/b',
  ]);
});

test("a tool takes a person's named identity off a URL, but cannot destroy it", async () => {
  const { core } = testReader();
  const identity = await core.identities.createNamed('Ash, of "Elm"', 10);
  expect(readCertificate(identity.cert).x509.subject).toContain('Ash');
  await core.identities.use(identity, parseScope('gemini://h.test/'));
  await updateIdentity(core, { action: 'remove', url: 'gemini://h.test/', fingerprint: identity.fingerprint });
  expect([await core.identities.scopes(null), (await core.identities.list()).length]).toEqual([[], 1]);
});

test('with identities off, none is sent and the tools say so', async () => {
  const site = await capsule(MEMBERS);
  const HOME = folder();
  await updateIdentity(testReader({ HOME }).core, { action: 'create', url: site.url });
  const { core, fetch } = testReader({ HOME, GEMINI_CLIENT_CERTS_ENABLED: 'false' });
  expect((await fetch(site.url)).content).toBe('nobody');
  await expect(listIdentityScopes(core)).rejects.toMatchObject({ code: 'CLIENT_CERTS_DISABLED' });
});

test('an identity bears the name that it was given, and goes to further URLs as the same account', async () => {
  const greet = { '*': ({ socket, identity }) => plain(`${socket.getPeerCertificate().subject?.CN} ${identity}`) };
  const [site, other] = [await capsule(greet), await capsule(greet)];
  const { core, fetch } = testReader();
  const questions = [];
  const update = (action: string, url: string, more = { name: 'ash' }) =>
    updateIdentity(core, { action, url, ...more }, (question) => questions.push(question));
  const { fingerprint } = await update('create', `${site.url}/app/plant`);
  expect((await update('create', `${site.url}/app/`)).fingerprint).toBe(fingerprint);
  await expect(update('create', other.url)).rejects.toMatchObject({ code: 'CERTIFICATE_EXISTS' });
  await expect(update('use', other.url, { name: 'elm' })).rejects.toMatchObject({ code: 'INVALID_REQUEST' });
  expect(await update('use', other.url, { fingerprint })).toMatchObject({ name: 'ash', changed: true });
  expect((await update('use', other.url)).changed).toBe(false);
  for (const url of [`${site.url}/app/x`, other.url]) expect((await fetch(url)).content).toBe(`ash ${fingerprint}`);
  expect(questions).toEqual(Array(3).fill(expect.stringContaining('"ash"')));

  expect((await update('create', site.url, {})).message).toMatch(/second account/);
  expect((await update('remove', other.url)).message).toMatch(/is kept/);
});

test('a PKCS#12 file is named, with the command that converts it', async () => {
  const user = product({ HOME: folder({ 'my id.p12': Buffer.from('308204120201033082', 'hex') }) });
  const { stderr } = await user.run(['identity', 'import', 'ash', 'my id.p12']);
  expect(stderr).toMatch(/PKCS#12.*openssl pkcs12 -in 'my id.p12'/s);
});

test('"use" needs no name where the capsule knows one identity, and needs one elsewhere', async () => {
  const { core } = testReader();
  const update = (action: string, url: string) => updateIdentity(core, { action, url });
  const { fingerprint } = await update('create', 'gemini://a.test/app/plant');
  expect(await update('use', 'gemini://a.test/app/')).toMatchObject({ fingerprint, changed: true });
  await expect(update('use', 'gemini://b.test/')).rejects.toThrow(/name or fingerprint/);
  await update('create', 'gemini://a.test/club/');
  await expect(update('use', 'gemini://a.test/shop/')).rejects.toThrow(/name or fingerprint/);
});
