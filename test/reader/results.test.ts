import { expect, test } from 'vitest';
import { testReader } from '../support/reader.js';
import { capsule, gemtext, hole, latin1, plain } from '../support/sites.js';

const HEADING = { kind: 'gemtext', charset: 'utf-8', document: { lines: [{ type: 'heading1', content: '# Hi' }] } };

test('Gemini replies, odd ones included, become their results', async () => {
  const cases = [
    ['20\r\n# Hi\n', HEADING],
    ['20 \r\n# Hi\n', HEADING],
    ['20\ttext/gemini\r\n# Hi\n', HEADING],
    ['20 text/gemini\n# Hi\r\n', HEADING],
    ['20  text/gemini \r\n\ufeff# Hi', HEADING],
    ['22 text/gemini; lang=en\r\n# Hi\n', { ...HEADING, lang: 'en' }],
    ['20 text/gemini\r\n# Hi\r', HEADING],
    ['20 text/plain\r\nold\rMac\r', { content: 'old\nMac\n' }],
    ['20 text/plain\r\nnot\ra break\n', { content: 'nota break\n' }],
    ['20 text/gemini\r\n', { document: { lines: [] }, total_chars: 0, next_offset: null }],
    [latin1('20 text/plain; charset=koi8-r\r\n\xcd\xc9\xd2'), { content: 'мир', mime_type: { charset: 'koi8-r' } }],
    [
      latin1('20 application/xml\r\n<?xml version="1.0" encoding="koi8-r"?>\xcd'),
      { content: expect.stringMatching(/м$/) },
    ],
    ['20 application/json\r\n{}', { kind: 'success', content: '{}' }],
    ['20 not a type\r\nwords', { kind: 'success', content: 'words' }],
    ['20 text/gemini+gzip\r\nbytes', { kind: 'binary' }],
    ['20 image/png\r\nbytes', { kind: 'binary', size: 5 }],
    ['10 Name?\x1b\r\n', { kind: 'input', prompt: 'Name?', sensitive: false }],
    ['11 Word\r\n', { kind: 'input', sensitive: true }],
    ['14 Odd\r\n', { kind: 'input', sensitive: false }],
    [
      '31 ../b\r\n',
      {
        kind: 'redirect',
        new_url: expect.stringMatching(/\d\/a\/b$/),
        permanent: true,
        cross_host: false,
        scheme: 'gemini',
      },
    ],
    ['30 https://example.org/\r\n', { permanent: false, cross_host: true, scheme: 'https' }],
    ['30 mailto:a@example.org\r\n', { cross_host: null, scheme: 'mailto' }],
    ['30\r\n', { error: { code: 'INVALID_REDIRECT' } }],
    ['30 y\r\n', { error: { code: 'INVALID_REDIRECT' } }],
    ['30 /a\x07\r\n', { error: { code: 'INVALID_REDIRECT' } }],
    ['30 gemini://[\r\n', { error: { code: 'INVALID_REDIRECT' } }],
    ['42 Boom\r\n', { error: { code: 'TEMPORARY_ERROR', status: 42, temporary: true, meta: 'Boom' } }],
    ['59\r\n', { error: { code: 'PERMANENT_ERROR', status: 59, temporary: false, meta: '' } }],
    ['60 Who?\r\n', { kind: 'certificate', status: 60, required: true, message: 'Who?' }],
    ['61\r\n', { kind: 'certificate', required: false }],
    ['99 ?\r\n', { error: { code: 'INVALID_STATUS' } }],
    ['hello\r\n', { error: { code: 'PROTOCOL_ERROR' } }],
  ];
  const site = await capsule({});
  const { fetch } = testReader();
  for (const [reply, expected] of cases) {
    site.routes['/a/x/y'] = reply;
    expect(await fetch(`${site.url}/a/x/y`, { refresh: true }), String(reply)).toMatchObject(expected);
  }
});

test('Gopher replies become their results', async () => {
  const site = await hole({
    '/t': '..a\r\n.\r\n',
    '/gif': latin1('GIF89a\0\0'),
    '/art': latin1('i\xc9\xcd\xbb\t\th\t1\r\n'),
    '/empty': '',
  });
  const { fetch, codeOf } = testReader();
  expect(await fetch(`${site.url}/0/t`)).toMatchObject({
    kind: 'text',
    text: '.a\n',
    bytes: 8,
    request_info: { type: '0', selector: '/t' },
  });
  expect(await codeOf(`${site.url}/X/t`)).toBe('text');
  expect(await fetch(`${site.url}/9/gif`)).toMatchObject({ kind: 'binary', mime_type: 'image/gif' });
  expect(await fetch(`${site.url}/9/t`)).toMatchObject({ kind: 'binary', mime_type: null });
  expect(await codeOf(`${site.url}/0/gif`)).toBe('binary');
  expect((await fetch(`${site.url}/1/art`, { charset: 'cp437' })).items[0].title).toBe('╔═╗');
  expect(await fetch(`${site.url}/1/empty`)).toMatchObject({ items: [], total_items: 0 });
  expect((await fetch(`${site.url}/I/missing`)).error).toMatchObject({ code: 'GOPHER_ERROR', meta: 'Not found' });
});

test('what cannot be sent opens no connection', async () => {
  const site = await hole({});
  const { codeOf } = testReader();
  expect(await codeOf(`${site.url}/8login`)).toBe('NOT_FETCHABLE');
  expect(await codeOf(`${site.url}/0${'a'.repeat(1025)}`)).toBe('INVALID_REQUEST');
  for (const search of ['a'.repeat(257), 'a\r\nb'])
    expect(await codeOf(`${site.url}/7`, { search })).toBe('INVALID_REQUEST');
  for (const request of [{ charset: 'nope' }, { offset: -1 }, { find: 'a\nb' }])
    expect(await codeOf(site.url, request)).toBe('INVALID_REQUEST');
  expect(site.connections).toBe(0);
});

test('search terms go to type 7 as typed, and elsewhere are said to be ignored', async () => {
  const site = await hole({ '*': '.\r\n' });
  const { fetch } = testReader();
  await fetch(`${site.url}/7/s?old`, { search: 'a b%20?' });
  expect((await fetch(`${site.url}/1/m`, { search: 'a' })).request_info.search_ignored).toBe(true);
  expect(site.pages()).toEqual(['/s\ta b%20?', '/m']);
});

test('fetchMany goes on from offsets, and passes over what is finished', async () => {
  const site = await hole({ '*': 'Pears and figs\r\n' });
  const { reader } = testReader();
  const urls = ['a', 'b'].map((name) => `${site.url}/0/${name}`);
  expect(await reader.fetchMany(urls, { offsets: [-1, 10] })).toMatchObject([{ text: 'figs\n' }]);
  expect((await reader.fetchMany(urls, { offsets: [0] }))[0].error.code).toBe('INVALID_REQUEST');
  expect(site.pages()).toEqual(['/b']);
});

test('an answer to a prompt is in no result, whatever goes wrong', async () => {
  const site = await capsule({
    '/in?sesame': gemtext('=> #top\n=> x\n'),
    '/in?': plain('empty'),
    '/gone?sesame': '51\r\n',
  });
  const { fetch } = testReader();
  expect((await fetch(`${site.url}/in`, { input: '' })).content).toBe('empty');
  const results = [
    await fetch(`${site.url}/in`, { input: 'sesame', view: 'full' }),
    await fetch(`${site.url}/gone?sesame`),
    await fetch(`${site.url}/in`, { input: 'sesame'.repeat(200) }),
    await fetch('gemini://nowhere.test/?sesame'),
    await fetch('gemini://me:sesame@nowhere.test/?sesame'),
  ];
  expect(JSON.stringify(results)).not.toContain('sesame');
  expect(results[0].request_info.has_query).toBe(true);
});

test('denied media types are refused', async () => {
  const site = await capsule({ '/a': '20 image/png\r\n', '/b': '20 Text/HTML; charset=utf-8\r\n', '/c': plain('') });
  const { codeOf } = testReader({ GEMINI_DENIED_MIME_TYPES: 'image/*, text/html' });
  expect(await Promise.all([...'abc'].map((page) => codeOf(`${site.url}/${page}`)))).toEqual([
    'CONTENT_FILTERED',
    'CONTENT_FILTERED',
    'success',
  ]);
});

test('redirects are followed on request: five at most, within the site, each through the gate', async () => {
  const hops = Object.fromEntries([0, 1, 2, 3, 4, 5].map((n) => [`/${n}`, `30 /${n + 1}\r\n`]));
  const site = await capsule({
    ...hops,
    '/robots.txt': plain('Disallow: /no'),
    '/6': plain('end'),
    '/ask?q': '30 /6\r\n',
    '/to-no': '30 /no\r\n',
    '/away': '30 gemini://127.0.0.1:1/\r\n',
    '/ping': '30 /pong\r\n',
    '/pong': '30 /ping\r\n',
  });
  const { fetch } = testReader();
  const follow = (path: string) => fetch(site.url + path, { follow_redirects: true });
  expect(await follow('/1')).toMatchObject({
    content: 'end',
    redirects: [2, 3, 4, 5, 6].map((n) => `${site.url}/${n}`),
  });
  expect(await follow('/ask?q')).toMatchObject({ content: 'end' });
  expect((await follow('/0')).error.code).toBe('INVALID_REDIRECT');
  expect((await follow('/ping')).error.message).toMatch(/loop/);
  expect(await follow('/to-no')).toMatchObject({ error: { code: 'BLOCKED_BY_ROBOTS' }, redirects: [`${site.url}/no`] });
  expect((await follow('/away')).kind).toBe('redirect');
  expect(site.pages()).not.toContain('/no');
});

test('an empty answer keeps the query, and a setting turns redirects on', async () => {
  const site = await capsule({ '/s?quince': plain('found'), '/old': '31 /s?quince\r\n' });
  const { fetch, codeOf } = testReader({ PORCHLIGHT_FOLLOW_REDIRECTS: 'true' });
  expect((await fetch(`${site.url}/s?quince`, { input: '' })).content).toBe('found');
  expect(await codeOf(`${site.url}/old`)).toBe('success');
  expect(await codeOf(`${site.url}/old`, { follow_redirects: false })).toBe('redirect');
});

test('Gopher over TLS is refused with the plain form of the URL, but not its search', async () => {
  const { fetch } = testReader();
  expect((await fetch('gophers://h.test/1/log')).error).toMatchObject({
    message: expect.stringContaining('TLS'),
    next_step: expect.stringMatching(/gopher:\/\/h.test\/1\/log$/),
  });
  expect(JSON.stringify(await fetch('gophers://h.test/7/s%09sesame'))).not.toContain('sesame');
});
