import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { withLibraryRules } from '../../src/library/rules/watch-rules.js';
import { viewFor } from '../../src/library/view.js';
import { refusalOfWebReport } from '../../src/lint/consent.js';
import { Reader } from '../../src/reader/reader.js';
import { folder } from '../support/folders.js';
import { findProgram, skipsWithout } from '../support/programs.js';
import { gemtext, makeCertificate } from '../support/sites.js';
import { garden, rules, testLibrary } from './support.js';

const [openssl, newKey] = [findProgram('openssl'), await makeCertificate()];
const BOTH = ['/diary.gmi', '/quince.gmi'];

async function crawled(routes = {}) {
  const [kept, host] = [testLibrary(), await garden(routes)];
  await kept.crawl(host.url);
  const hasCopy = (path: string) =>
    viewFor(kept.library.core, 'person').archive.historyOf(parseUrl(host.url + path)).length > 0;
  const accept = () => withLibraryRules(kept.anew()).pins.pin(parseUrl(host.url), newKey.fingerprint);
  return { ...kept, host, hasCopy, accept };
}

it.skipIf(skipsWithout('openssl', Boolean(openssl)))(
  'a recheck goes on past a renewal, and no pin changes',
  async () => {
    const { host, recheck, found, isOnDisk, anew } = await crawled();
    const { key } = host.certificate;
    const keyFile = join(folder({ 'key.pem': key }), 'key.pem');
    const cert = spawnSync(openssl, ['req', '-x509', '-key', keyFile, '-subj', '/CN=localhost']).stdout.toString();
    host.useCertificate({ cert, key });
    Object.assign(host.routes, { '/robots.txt': rules('*', '/diary'), '/quince.gmi': '52\r\n' });
    expect((await recheck()).sites).toMatchObject([{ state: 'reachable', removed_from_search: 2 }]);
    expect([found('jelly'), isOnDisk('medlar')]).toEqual([[], false]);
    expect((await new Reader(anew()).fetch(host.url)).error.code).toBe('CERTIFICATE_CHANGED');
  },
);

describe('a no under a certificate with another key', () => {
  it('hides what it bars at once, and deletes it when the certificate is accepted', async () => {
    const { host, recheck, found, hasCopy, isOnDisk, accept, library } = await crawled();
    host.useCertificate(newKey);
    host.routes['/robots.txt'] = rules('*', '/diary');
    expect([(await recheck([], { dryRun: true })).hidden_until_accepted, found('jelly')]).toEqual([1, BOTH]);
    const { sites } = await recheck();
    expect(sites).toMatchObject([{ hidden_until_accepted: 1, unaccepted_certificate: newKey.fingerprint }]);
    expect([found('jelly'), BOTH.map(hasCopy), isOnDisk('medlar')]).toEqual([['/quince.gmi'], [false, true], true]);
    expect(viewFor(library.core, 'person').index.sites().sites).toMatchObject([{ pages: 2 }]);
    host.stop();
    await accept();
    expect([found('jelly'), isOnDisk('medlar'), library.unverified.isEmpty()]).toEqual([['/quince.gmi'], false, true]);
  });

  it('is deleted by accepting the newest certificate, although it first came under another', async () => {
    const { host, recheck, isOnDisk, accept } = await crawled();
    host.routes['/robots.txt'] = rules('*', '/diary');
    for (const certificate of [await makeCertificate(), newKey]) {
      host.useCertificate(certificate);
      await recheck();
    }
    await accept();
    expect(isOnDisk('medlar')).toBe(false);
  });

  it("takes a check's report off the web", async () => {
    const { host, recheck, library } = await crawled();
    host.useCertificate(newKey);
    host.routes['/robots.txt'] = rules('webproxy', '/');
    await recheck();
    const url = parseUrl(host.url);
    expect(refusalOfWebReport(viewFor(library.core, 'web').inventory.rulesFor(url), url)).not.toBeNull();
  });

  it('lifts nothing, adds nothing and deletes nothing, and ends when the pinned key answers again', async () => {
    const { host, recheck, crawl, found, search } = await crawled({ '/robots.txt': rules('GPTBot', '/quince') });
    const before = { ...host.routes };
    host.useCertificate(newKey);
    for (const file of [rules('archiver', '/quince'), rules('indexer', '/diary'), rules('nobody', '/')]) {
      Object.assign(host.routes, { '/robots.txt': file, '/': gemtext('# Jelly\n'), '/quince.gmi': '52\r\n' });
      await recheck();
    }
    await crawl(host.url);
    expect([found('jelly'), found('jelly', 'model'), search('jelly')[0].cached]).toEqual([['/quince.gmi'], [], false]);
    host.useCertificate(host.certificate);
    Object.assign(host.routes, before);
    await recheck();
    expect([found('jelly'), found('jelly', 'model'), search('boil')[0].cached]).toEqual([BOTH, ['/diary.gmi'], true]);
  });

  it("counts from a user's folder, and also once the pin is removed and the file is gone", async () => {
    const user = { '/': gemtext('=> /~ash/\n=> quince.gmi\n'), '/~ash/': gemtext('# Sloe jelly\n') };
    const { host, recheck, crawl, found, isOnDisk, anew } = await crawled(user);
    await crawl(`${host.url}/~ash/`);
    host.useCertificate(newKey);
    host.routes['/~ash/robots.txt'] = rules('*', '/');
    await recheck();
    expect([found('jelly'), isOnDisk('Sloe')]).toEqual([['/quince.gmi'], true]);
    delete host.routes['/~ash/robots.txt'];
    await anew().pins.remove(parseUrl(host.url), host.certificate.fingerprint);
    await recheck();
    expect([found('jelly'), isOnDisk('Sloe')]).toEqual([['/quince.gmi'], false]);
  });
});
