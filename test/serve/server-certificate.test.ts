import { execFileSync } from 'node:child_process';
import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { namesHost, readCertificate } from '../../src/formats/certificate.js';
import { serverCertificate } from '../../src/serve/server-certificate.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { findProgram, skipsWithout } from '../support/programs.js';
import { makeCertificate } from '../support/sites.js';

describe("a server's certificate", () => {
  it('is made once, even by two servers at a time, and kept private', async () => {
    const core = testCore();
    const get = () => serverCertificate(core, ['example.org', 'localhost'], {});
    const made = [...(await Promise.all([get(), get()])), await get()];
    expect(new Set(made.map(({ fingerprint }) => fingerprint)).size).toBe(1);
    const certificate = readCertificate(made[0].keyPair.cert);
    expect(['example.org', 'localhost', '127.0.0.1'].every((host) => namesHost(certificate, host))).toBe(true);
    const { mode } = statSync(join(core.settings.places.dataDir, 'server-certificates', 'example.org.pem'));
    if (process.platform !== 'win32') expect(mode & 0o777).toBe(0o600);
  });

  it('is never replaced when damaged', async () => {
    const core = testCore();
    await serverCertificate(core, ['localhost'], {});
    const file = join(core.settings.places.dataDir, 'server-certificates', 'localhost.pem');
    for (const damaged of ['junk', '']) {
      writeFileSync(file, damaged);
      await expect(serverCertificate(core, ['localhost'], {})).rejects.toMatchObject({ location: file });
      expect(readFileSync(file, 'utf8')).toBe(damaged);
    }
  });

  it("is the operator's, in one file or two, however they were saved", async () => {
    const { cert, key, fingerprint } = await makeCertificate();
    const wide = Buffer.from(`\ufeff${key.replaceAll('\n', '\r\n')}`, 'utf16le');
    const root = folder({ cert: `\ufeff${cert}`, key: wide, both: key + cert });
    for (const files of [{ cert: join(root, 'cert'), key: join(root, 'key') }, { cert: join(root, 'both') }]) {
      expect(await serverCertificate(testCore(), ['localhost'], files)).toMatchObject({ fingerprint });
    }
  });

  it('may be DER, as Agate keeps it', async () => {
    const { cert, key, fingerprint } = await makeCertificate();
    const keyAs = (type) => createPrivateKey(key).export({ format: 'der', type });
    const stranger = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
      format: 'der',
      type: 'pkcs1',
    });
    const root = folder({
      cert: readCertificate(cert).x509.raw,
      pkcs8: keyAs('pkcs8'),
      sec1: keyAs('sec1'),
      key,
      stranger,
    });
    const using = (name: string) =>
      serverCertificate(testCore(), [], { cert: join(root, 'cert'), key: join(root, name) });
    for (const name of ['pkcs8', 'sec1', 'key']) expect(await using(name)).toMatchObject({ fingerprint });
    for (const name of ['stranger', 'cert']) await expect(using(name)).rejects.toThrow(/do not belong together/);
  });

  it.skipIf(skipsWithout('openssl', Boolean(findProgram('openssl'))))(
    "may have Agate's form of Ed25519 key",
    async () => {
      const { privateKey, publicKey } = generateKeyPairSync('ed25519');
      const version1 = privateKey.export({ format: 'der', type: 'pkcs8' }).toString('hex');
      const point = publicKey.export({ format: 'der', type: 'spki' }).toString('hex').slice(-64);
      const root = folder({
        pem: privateKey.export({ format: 'pem', type: 'pkcs8' }),
        key: Buffer.from(`3051020101${version1.slice(10)}812100${point}`, 'hex'),
      });
      execFileSync('openssl', 'req -x509 -key pem -subj /CN=localhost -outform der -out cert'.split(' '), {
        cwd: root,
      });
      const { keyPair } = await serverCertificate(testCore(), [], { cert: join(root, 'cert'), key: join(root, 'key') });
      expect(createPrivateKey(keyPair.key).equals(privateKey)).toBe(true);
    },
  );

  it('is refused without its own key, and draws a warning for a wrong name or date', async () => {
    const { cert, key } = await makeCertificate({ notBefore: 0, notAfter: 1000 });
    const root = folder({ cert, key, other: (await makeCertificate()).key });
    const warnings = [];
    const core = testCore({}, { log: (_, message) => warnings.push(message) });
    const using = (name?: string) =>
      serverCertificate(core, ['example.org'], { cert: join(root, 'cert'), key: name && join(root, name) });
    await expect(using('other')).rejects.toThrow(/do not belong together/);
    await expect(using()).rejects.toThrow(/cannot be read/);
    await expect(using('missing')).rejects.toThrow(/no such file/);
    await using('key');
    expect(warnings).toEqual(['The certificate has expired', 'The certificate does not name this host']);
  });
});
