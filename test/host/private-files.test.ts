import { generateKeyPairSync } from 'node:crypto';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { PublishedFolder } from '../../src/crawl/folder.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { exchange } from '../serve/clients.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { makeCertificate } from '../support/sites.js';
import { hosted } from './hosted.js';

const { cert, key } = await makeCertificate();
const ec = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 });
const ed = generateKeyPairSync('ed25519');
const locked = { cipher: 'aes-128-cbc', passphrase: 'quince' };
const base64 = key.split('\n').slice(1, -2).join('\n');
const armoured = (label: string, headers = '') =>
  `-----BEGIN ${label}-----\n${headers}${base64}\n-----END ${label}-----\n`;
const inNotes = (text) => `My notes\n${text}`;

const keys = {
  'both.pem': cert + key,
  'rsa.txt': inNotes(rsa.privateKey.export({ type: 'pkcs1', format: 'pem', ...locked })),
  'ed.txt': inNotes(ed.privateKey.export({ type: 'pkcs8', format: 'pem' })),
  'ssh.txt': inNotes(armoured('OPENSSH PRIVATE KEY')),
  'pgp.asc': inNotes(armoured('PGP PRIVATE KEY BLOCK', 'Comment: mine\n\n')),
  'putty.ppk': `PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 3\n${base64}\nPrivate-MAC: 00\n`,
  'quoted.gmi': `# Help\n${key.replace(/^/gm, '> ')}`,
  'account.json': JSON.stringify({ key }),
  'late.txt': 'Words\n'.repeat(50_000) + key,
  'wide.txt': Buffer.from(`\ufeff${inNotes(key)}`.replaceAll('\n', '\r\n'), 'utf16le'),
  'cut.pem': key.slice(0, 70),
  'key.der': ec.privateKey.export({ type: 'pkcs8', format: 'der' }),
  'sec1.png': ec.privateKey.export({ type: 'sec1', format: 'der' }),
  pkcs1: rsa.privateKey.export({ type: 'pkcs1', format: 'der' }),
  locked: ec.privateKey.export({ type: 'pkcs8', format: 'der', ...locked }),
  pkcs12: Buffer.from('308203f2020103308203a806092a864886f70d010701a0820399', 'hex'),
  onion: `== ed25519v1-secret: type0 ==\0\0\0${'k'.repeat(64)}`,
  'sign.sec': `untrusted comment: signify secret key\n${base64}\n`,
  'age.txt': `# created: 2026-01-02\n# public key: age1\nAGE-SECRET-KEY-1${'Q'.repeat(58)}\n`,
  secring: Buffer.from('94580465a1b2c316092b06010401da470f01', 'hex'),
};
const leftovers = [
  'a.gmi~',
  'a.gmi.~1~',
  '#a.gmi#',
  'a.BAK',
  'a.gmi.bak2',
  'a.gmi.orig',
  'a.gmi.save',
  'log.bak/a.gmi',
];
const open = {
  'cert.pem': cert,
  'public.der': rsa.publicKey.export({ type: 'pkcs1', format: 'der' }),
  'public.asc': armoured('PGP PUBLIC KEY BLOCK'),
  'key.gmi': `# Keys\nOne starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.\n`,
  'prose.gmi': `# Keys\n-----BEGIN PRIVATE KEY-----\n${'is the first line of a key and you should never show the rest '.repeat(9)}`,
  'short.gmi': `# Keys\n${key.split('\n', 2).join('\n')}\n...\n-----END PRIVATE KEY-----\n`,
  'blanked.gmi': `# Keys\n-----BEGIN PRIVATE KEY-----\n${'X'.repeat(64)}\n-----END PRIVATE KEY-----\n`,
  'sign.pub': `untrusted comment: signify public key\n${base64}\n`,
  'backup.gmi': '',
  'FILES.OLD': '',
  '~ash/a.gmi': '',
};

async function hostedWithWarnings(root: string) {
  const warnings: string[] = [];
  const log = (level, message, fields) => level === 'WARNING' && warnings.push(`${message} ${fields.files}`);
  const site = await hosted(root, { index: true }, { ...testCore(), log });
  const index = String(gunzipSync(await exchange(site.gopherPort, '/search-index.gmi.gz\r\n')));
  return { ...site, warnings, index };
}

it('withholds keys and leftovers, and nothing that only resembles one', async () => {
  const root = folder({ ...keys, ...open, ...Object.fromEntries(leftovers.map((name) => [name, 'draft'])) });
  const site = await hostedWithWarnings(root);
  const listing = await site.gemini('/');
  for (const name of [...Object.keys(keys), ...leftovers]) {
    expect(await site.gopher(name), name).toMatch(/^3Not found/);
    expect(listing + site.index).not.toContain(name);
  }
  for (const name of Object.keys(open)) expect(await site.gopher(name), name).not.toMatch(/^3Not found/);
  expect(await site.gemini('/key.der')).toBe('51 Not found\r\n');
  expect(site.warnings).toEqual([
    expect.stringMatching(/^Private keys.*both\.pem/),
    expect.stringMatching(/^Backups.*a\.gmi~/),
  ]);
  const { findings } = await lintFolder(root);
  const found = findings.filter(({ message }) => message.startsWith('This is a private key'));
  expect(found.map(({ url }) => url.slice(root.length + 1))).toEqual(Object.keys(keys).sort());
});

it('withholds a file from the moment that a key is pasted into it', async () => {
  const site = await hosted({ 'notes.txt': 'Notes' });
  expect(await site.gemini('/notes.txt')).toContain('Notes');
  writeFileSync(join(site.root, 'notes.txt'), inNotes(key));
  expect(await site.gemini('/notes.txt')).toBe('51 Not found\r\n');
});

it.runIf(process.platform !== 'win32')('opens nothing through a symbolic link', async () => {
  const closed = {
    'club/a.gmi': 'secret',
    'gone.gmi': 'secret',
    'a.gmi~': 'secret',
    '.drafts/a.gmi': 'secret',
    k: key,
  };
  const root = folder({ ...closed, '.meta': 'club: 60 Members\nclub/*: 60 Members\ngone.gmi: 52 Gone\n' });
  const links = { b: 'club', 'c.gmi': 'gone.gmi', 'd.gmi': 'a.gmi~', e: '.drafts', 'f.gmi': 'k' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const site = await hostedWithWarnings(root);
  for (const path of ['/b/', '/b/a.gmi', '/c.gmi', '/d.gmi', '/e/', '/e/a.gmi', '/f.gmi'])
    expect(await site.gemini(path), path).toBe('51 Not found\r\n');
  expect(site.index).toBe('');
  expect(site.warnings.at(-1)).toMatch(/closed in \.meta\. b, c\.gmi, e$/);
  expect((await new PublishedFolder(root).walk()).filter(({ kind }) => kind === 'file')).toEqual([]);
});

it.each([
  ['a.gmi: 31 /b.gmi # moved', '31 /b.gmi'],
  ['a.gmi = 31 gemini://h/b?c=d', '31 gemini://h/b?c=d'],
  ['a.gmi:;lang=de#German', '20 text/gemini;lang=de'],
  ['*.gmi: 52 Gone\na.gmi # but this one', '20 text/gemini'],
  ['[notes]\na.gmi: 52 Gone', '20 text/gemini'],
  ['[notes]\n[mime]\na.gm[!x]: 52 Gone', '52 Gone'],
])('reads %j in .meta as Agate does', async (meta, header) => {
  const site = await hosted({ 'a.gmi': '', '.meta': meta });
  expect(await site.gemini('/a.gmi')).toBe(`${header}\r\n`);
});

it('obeys a .meta that is a symbolic link out of the folder, and quotes none of it', async () => {
  const root = folder({ 'a.gmi': 'secret' });
  symlinkSync(join(folder({ meta: 'a.gmi: 60 Members\nsome other words\n' }), 'meta'), join(root, '.meta'));
  expect(await (await hosted(root)).gemini('/a.gmi')).toBe('60 Members\r\n');
  expect(new PublishedFolder(root).metaFiles.fileIn('').badLines).toEqual([]);
});

it('shows no listing in place of a closed index file', async () => {
  const site = await hosted({ 'club/index.gemini': '', 'club/.meta': 'index.gemini: 60 Members' });
  expect(await site.gemini('/club/')).toBe('60 Members\r\n');
});
