import { expect, it } from 'vitest';
import { parseUrl } from '../../../src/formats/url.js';
import { savePage } from '../../../src/library/archive/save.js';
import { capsule, gemtext, hole, plain } from '../../support/sites.js';
import { testArchive } from './support.js';

async function setUp(routes, env = {}, serve = capsule) {
  const [site, archive] = [await serve(routes), testArchive(env)];
  const save = (path: string) => savePage(archive.library.core, parseUrl(site.url + path));
  const statuses = (path: string) => archive.history(site.url + path).map(({ status }) => status);
  return { site, archive, save, statuses };
}

it('follows redirects within the site, and only records one that leaves it', async () => {
  const other = await capsule({ '/': gemtext('elsewhere') });
  const { site, save, statuses } = await setUp({
    '/old': '31 /new\r\n',
    '/new': gemtext('a'),
    '/out': `30 ${other.url}/\r\n`,
  });
  expect(await save('/old')).toMatchObject({
    url: `${site.url}/new`,
    outcome: 'added',
    redirects: [`${site.url}/old`],
  });
  expect([statuses('/old'), statuses('/new')]).toEqual([[31], [20]]);
  expect((await save('/out')).capture).toMatchObject({ kind: 'redirect', redirect_to: `${other.url}/` });
  expect(other.connections).toBe(0);
});

it('asks for a link that acts only if that very URL was given', async () => {
  const { site, save } = await setUp({ '/out': '30 /logout\r\n', '*': gemtext('Done') });
  expect((await save('/out')).capture).toMatchObject({ kind: 'redirect', redirect_to: `${site.url}/logout` });
  await expect(save('/delete/5?sure')).rejects.toMatchObject({ code: 'NOT_ARCHIVED' });
  await save('/post/12/like');
  expect(site.pages()).toEqual(['/out', '/post/12/like']);
});

it('records a 51, keeps everything through a 4x, and deletes at a 52', async () => {
  const { site, save, statuses, archive } = await setUp({ '/p': gemtext('a') });
  await save('/p');
  site.routes['/p'] = '51 No\r\n';
  expect((await save('/p')).capture.kind).toBe('missing');
  site.routes['/p'] = '41 Later\r\n';
  await expect(save('/p')).rejects.toMatchObject({ code: 'TEMPORARY_ERROR' });
  expect(statuses('/p')).toEqual([20, 51]);
  site.routes['/p'] = '52 Gone\r\n';
  await expect(save('/p')).rejects.toMatchObject({ details: { status: 52 } });
  expect([statuses('/p'), archive.bodies()]).toEqual([[], 0]);
});

it.each([
  ['a page that never existed', '/none', 'PERMANENT_ERROR'],
  ['a prompt', '/ask', 'NOT_ARCHIVED'],
  ['the answer to a prompt', '/ask?secret', 'NOT_ARCHIVED'],
  ['the answer to a prompt behind a redirect', '/alias?secret', 'NOT_ARCHIVED'],
  ['what may be an answer, when the site cannot say', '/busy?secret', 'TEMPORARY_ERROR'],
  ['a page that wants an identity', '/members', 'NOT_ARCHIVED'],
  ['a page past the size limit', '/big', 'NOT_ARCHIVED'],
  ['a page barred to archivers', '/private', 'BLOCKED_BY_ROBOTS'],
])('keeps nothing of %s', async (_, path, code) => {
  const routes = {
    '/robots.txt': plain('User-agent: archiver\nDisallow: /private\n'),
    '/ask': '11 Password\r\n',
    '/alias': '31 /ask\r\n',
    '/busy': '40 Later\r\n',
    '/none': '51 No\r\n',
    '/members': '60 Who?\r\n',
    '*': gemtext('x'.repeat(2000)),
  };
  const { site, save, archive } = await setUp(routes, { PORCHLIGHT_ARCHIVE_MAX_SIZE: '1024' });
  await expect(save(path)).rejects.toMatchObject({ code });
  expect(archive.bodies()).toBe(0);
  expect(site.pages().join()).not.toMatch(/secret|private/);
});

it('saves a link that has a query of its own', async () => {
  const { save } = await setUp({ '/log': gemtext('one'), '/log?page=2': gemtext('two') });
  expect((await save('/log?page=2')).outcome).toBe('added');
});

it('stops at a loop of redirects', async () => {
  const { save, site } = await setUp({ '/a': '30 /b\r\n', '/b': '30 /a\r\n' });
  await expect(save('/a')).rejects.toMatchObject({ code: 'INVALID_REDIRECT' });
  expect(site.pages()).toEqual(['/a', '/b']);
});

it('on Gopher, records a missing file but neither a busy server nor a search', async () => {
  const { site, save, archive } = await setUp({ '/a': 'text\r\n.\r\n' }, {}, hole);
  expect((await save('/0/a')).capture).not.toHaveProperty('mime_type');
  site.routes['/a'] = '3Too many requests\t\terror.host\t1\r\n.\r\n';
  await expect(save('/0/a')).rejects.toMatchObject({ code: 'GOPHER_ERROR' });
  delete site.routes['/a'];
  await save('/0/a');
  await expect(save('/7/find?word')).rejects.toMatchObject({ code: 'NOT_ARCHIVED' });
  expect(archive.history(`${site.url}/0/a`).map(({ kind }) => kind)).toEqual(['content', 'missing']);
});
