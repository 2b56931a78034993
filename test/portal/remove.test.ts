// What Remove tells an owner. The job is run in this process.
import { expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { remove } from '../../src/portal/jobs/remove.js';
import { garden, rules, testLibrary } from '../library/support.js';
import { hole, makeCertificate, plain } from '../support/sites.js';

async function removal({ anew }, url: string) {
  const { blocks, ...result } = await remove(anew(), parseUrl(url), { signal: new AbortController().signal });
  return { ...result, told: blocks.map((block) => block.text ?? block.url ?? '').join('\n') };
}

it("reads and reports the host's site on the other protocol", async () => {
  const [kept, capsule, twin] = [testLibrary(), await garden(), await hole({ '': 'iSloe jelly\t\tx\t1\r\n' })];
  await kept.crawl([capsule.url, twin.url]);
  capsule.routes['/robots.txt'] = rules('*', '/');
  const first = await removal(kept, capsule.url);
  expect(first.told).toMatch(
    /^On Gemini[\s\S]*nothing of this Gemini site\.\nOn Gopher[\s\S]*Still kept.* 1 page in search/,
  );
  twin.routes['robots.txt'] = 'User-agent: *\nDisallow: /\n';
  const second = await removal(kept, capsule.url);
  expect(second.told).toMatch(/On Gopher[\s\S]*Deleted: 1 page[\s\S]*nothing of this Gopher site/);
  expect([first.invitesRetry, second.invitesRetry, kept.found('jelly')]).toEqual([true, false, []]);
});

it("finds a user's twin under either name of the folder, and asks about no other user", async () => {
  const [kept, capsule, twin] = [testLibrary(), await garden(), await hole({ '*': 'iSloe jelly\t\tx\t1\r\n' })];
  await kept.crawl(['ash', 'elm'].map((user) => `${twin.url}/1/users/${user}/`));
  twin.routes['/users/ash/robots.txt'] = 'User-agent: *\nDisallow: /\n';
  twin.requests.length = 0;
  expect((await removal(kept, `${capsule.url}/~ash/`)).told).toContain('now holds nothing of this Gopher site');
  expect(kept.found('jelly')).toEqual(['/1/users/elm/']);
  expect(twin.requests.filter(({ target }) => target.includes('elm'))).toEqual([]);
});

it('names the line of an invitation that cancels a no to *', async () => {
  const [kept, capsule] = [testLibrary(), await garden()];
  await kept.crawl(capsule.url);
  const invitation = '# Old\nUser-agent: other\nUser-agent: Porchlight/1\nDisallow:\n\n';
  capsule.routes['/robots.txt'] = plain(`${invitation}User-agent: *\nDisallow: /cgi\n`);
  expect((await removal(kept, capsule.url)).told).not.toContain('invitation');
  capsule.routes['/robots.txt'] = plain(`${invitation}User-agent: *\nDisallow: /\n`);
  expect(await removal(kept, capsule.url)).toMatchObject({
    told: expect.stringMatching(/Line 3 of \S+\/robots.txt keeps the site in.* line 7\./),
    invitesRetry: true,
  });
});

it('says what a new key leaves an owner able to do', async () => {
  const [kept, capsule] = [testLibrary(), await garden()];
  await kept.crawl(capsule.url);
  capsule.useCertificate(await makeCertificate());
  expect((await removal(kept, capsule.url)).told).toMatch(/certificate has changed[\s\S]*To hide all/);
  capsule.routes['/robots.txt'] = rules('*', '/');
  const { told, hasFailed } = await removal(kept, capsule.url);
  expect(told).toMatch(/Hidden: 3 pages from everyone[\s\S]*waiting to be deleted: 3 pages\.$/);
  expect([hasFailed, kept.found('jelly')]).toEqual([false, []]);
});
