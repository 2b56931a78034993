// Nothing is done in a person's name unasked. The server runs in this process, behind the SDK's client.
import { InMemoryTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { serverFactory } from '../../src/mcp/server.js';
import { updateIdentity } from '../../src/reader/identity-requests.js';
import { Reader } from '../../src/reader/reader.js';
import { testCore } from '../support/core.js';
import { connect } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';

/** A board at which the person is signed in. With `answer`, their client can ask them. */
async function board(routes = {}, { answer = undefined, scope = '/' } = {}) {
  const posts = [];
  const site = await capsule({
    '/': () => gemtext(`# Board\n${posts.join('\n')}\n=> ?2 Next page\n=> /post?spam Next page\n`),
    '/?2': gemtext('# Older\n'),
    '/post': '10 Say?\r\n',
    '/post?hello': () => {
      posts.push('hello');
      return '30 /\r\n';
    },
    '/like/12': '30 /\r\n',
    ...routes,
  });
  const core = testCore();
  await updateIdentity(core, { action: 'create', url: site.url + scope, name: 'ash' });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await serverFactory(core)().connect(theirs);
  const { client, call, fetch } = await connect(ours, { capabilities: answer ? { elicitation: {} } : {} });
  const questions = [];
  if (answer) {
    client.setRequestHandler('elicitation/create', ({ params }) => {
      questions.push(params.message);
      return answer();
    });
  }
  return {
    site,
    core,
    call,
    questions,
    read: (path: string, args = {}) => fetch(site.url + path, { view: 'text', ...args }),
    send: (path: string, input?: string) => call('gemini_send', { url: site.url + path, input }),
  };
}

const yes = () => ({ action: 'accept', content: {} });
const REFUSED = { code: 'APPROVAL_NEEDED', next_step: expect.stringContaining('gemini_send') };

describe('a tool that reads', () => {
  test('sends no words and follows no action link under an identity', async () => {
    const { site, call, read } = await board();
    expect((await read('/post', { input: 'hello' })).error).toMatchObject(REFUSED);
    expect((await read('/post', { input: 'rss' })).error).toMatchObject(REFUSED);
    for (const url of [`${site.url}/post?hello`, `${site.url}/like/12`]) {
      expect((await call('gemini_fetch', { url })).error).toMatchObject(REFUSED);
      expect((await call('gemini_batch_fetch', { urls: [url] })).result[0].error).toMatchObject(REFUSED);
      expect((await call('feed_fetch', { url })).error).toMatchObject(REFUSED);
      expect(JSON.stringify(await call('whats_new', { urls: [url] }))).toContain('APPROVAL_NEEDED');
    }
    expect(site.pages()).toEqual([]);
  });

  test('is not led into an act by a redirect, and asks nobody about one', async () => {
    const { site, call, read, questions } = await board({ '/a': '30 /post?hello\r\n' }, { answer: yes });
    const { error } = await read('/a', { follow_redirects: true });
    expect(error).toMatchObject({ ...REFUSED, meta: `${site.url}/post?hello` });
    expect(error.message + error.next_step).not.toContain('hello');
    expect((await call('feed_fetch', { url: `${site.url}/a` })).error).toMatchObject(REFUSED);
    expect([site.pages(), questions]).toEqual([['/a', '/a'], []]);
  });

  test('turns to a page that the capsule offered', async () => {
    const { read } = await board();
    expect((await read('/?2')).error).toMatchObject(REFUSED);
    await read('/');
    expect((await read('/?2')).text).toContain('Older');
    expect((await read('/post?spam')).error).toMatchObject(REFUSED);
  });

  test('reads a feed at a query without the identity', async () => {
    const { site, call, read } = await board({
      '/?feed': gemtext('=> a 2026-01-02 Figs\n'),
      '/own?feed': '60 Who?\r\n',
    });
    expect((await call('feed_fetch', { url: `${site.url}/?feed` })).entries).toHaveLength(1);
    expect((await read('/own?feed')).error).toMatchObject(REFUSED);
    expect(site.requests.filter(({ identity }) => identity)).toEqual([]);
  });

  test('searches outside the scope, and a program is not held back within it', async () => {
    const { site, core, read } = await board({ '/search?figs': gemtext('Found\n') }, { scope: '/post' });
    expect((await read('/search', { input: 'figs' })).text).toContain('Found');
    expect((await new Reader(core).fetch(`${site.url}/post`, { input: 'hello' })).kind).toBe('redirect');
  });

  test('sends after a yes to the URL and the words', async () => {
    const { site, read, questions } = await board({}, { answer: yes });
    expect(await read('/post', { input: 'hello' })).toMatchObject({ kind: 'redirect', sent: true });
    expect(questions).toEqual([`Send these words to ${site.url}/post as "ash"? They may be published.\n\n"hello"`]);
    expect(site.pages()).toEqual(['/post?hello']);
  });
});

test('advice sends a password to the terminal, and does not ask for an identity that was sent', async () => {
  const { read } = await board(
    { '/key': '11 Password?\r\n', '/club': '60 Who?\r\n', '/other': '60 Who?\r\n' },
    { scope: '/club' },
  );
  expect((await read('/key')).next_step).toMatch(/porchlight fetch.*keeps it from the model/);
  expect(await read('/post')).not.toHaveProperty('next_step');
  expect((await read('/other')).next_step).toContain('gemini_client_cert_update');
  expect((await read('/club')).next_step).toContain('An identity was sent');
});

describe('gemini_send', () => {
  test('sends once for each call, and no page of the site is stale afterwards', async () => {
    const { site, read, send } = await board({ '/count': () => gemtext(`${site.pages().length}`) }, { scope: '/post' });
    await read('/');
    await read('/count');
    expect(await send('/post', 'hello')).toMatchObject({ sent: true, text: expect.stringContaining('hello') });
    expect((await send('/post', 'hello')).text).toContain('hello\nhello');
    await read('/count');
    expect(site.pages()).toEqual(['/', '/count', '/post?hello', '/', '/post?hello', '/', '/count']);
  });

  test.each([
    ['the connection breaks', ({ socket }) => void socket.destroy(), /may have taken effect/],
    ['the script fails', '42 Oops\r\n', /may have taken effect/],
    ['the next page fails', '30 /busy\r\n', /do not repeat it/],
    ['a second act follows', '30 /like/12\r\n', /do not repeat it.*gemini_send/],
  ])('says that it sent when %s', async (_, reply, advice) => {
    const { site, send } = await board({ '/post?hello': reply, '/busy': '41 Later\r\n' });
    expect(await send('/post', 'hello')).toMatchObject({
      sent: true,
      error: { next_step: expect.stringMatching(advice) },
    });
    expect(site.pages().filter((target) => target !== '/busy')).toEqual(['/post?hello']);
  });

  test('says that it did not send, and asks nothing about what robots.txt bars', async () => {
    const robots = { '/robots.txt': '20 text/plain\r\nUser-agent: *\nDisallow: /like\n' };
    const { site, send, questions } = await board(robots, { answer: yes });
    expect(await send('/like/12')).toMatchObject({ sent: false, error: { code: 'BLOCKED_BY_ROBOTS' } });
    expect(questions).toEqual([]);
    site.stop();
    expect(await send('/post', 'hello')).toMatchObject({ sent: false, error: { code: 'FETCH_ERROR' } });
  });

  test('gives a long reply that gemini_fetch continues without sending again', async () => {
    const { site, read, send } = await board({ '/post?hello': gemtext('Thank you for posting.\n'.repeat(2000)) });
    const { next_offset: offset, next_step } = await send('/post', 'hello');
    expect(next_step).toContain('gemini_fetch');
    expect((await read('/post', { input: 'hello', offset })).text).toContain('Thank you');
    expect((await read('/post', { input: 'other', offset })).error.next_step).toContain('Do without');
    expect(site.pages()).toEqual(['/post?hello']);
  });

  test('shows the person what a screen would hide', async () => {
    const { send, questions } = await board({}, { answer: yes });
    await send('/post', 'café\u202e\u{e0041}');
    expect(questions[0]).toContain('"café\\u{202e}\\u{e0041}"');
  });
});

describe('a question without a yes', () => {
  test.each([
    ['cancelled', () => ({ action: 'cancel' }), 'NOT_ANSWERED'],
    ['that the client fails to show', () => JSON.parse('broken'), 'NOT_ANSWERED'],
    ['declined before anyone could read it', () => ({ action: 'decline' }), 'USER_DECLINED'],
  ])('%s gives the command that does the same', async (_, answer, code) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { site, call, read, send } = await board({}, { answer });
    const fingerprint = 'ab'.repeat(32);
    const identity = (action, name, url) => call('gemini_client_cert_update', { action, name, url });
    const results = [
      await send('/post', 'hello'),
      await read('/like/12'),
      await call('gemini_trust_update', { action: 'pin', host: 'a.test', fingerprint }),
      await identity('create', 'Ash Grey', 'gemini://a.test/'),
      await identity('use', 'ash', 'gemini://a.test/'),
      await identity('remove', 'ash', site.url),
    ];
    expect(results.map(({ error }) => error.next_step.split('terminal: ')[1])).toEqual([
      `porchlight fetch ${site.url}/post --input 'THEIR WORDS'`,
      `porchlight fetch ${site.url}/like/12`,
      `porchlight trust pin a.test ${fingerprint}`,
      "porchlight identity create 'Ash Grey' --url gemini://a.test/",
      expect.stringMatching(/^porchlight identity use \w{64} gemini:\/\/a.test\/$/),
      expect.stringMatching(/^porchlight identity remove \w{64} --url gemini:/),
    ]);
    for (const { error } of results) expect([error.code, /person/.test(error.message)]).toEqual([code, false]);
    expect(site.pages()).toEqual([]);
  });

  test('is a no if the person read it and declined', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const answer = () => {
      vi.setSystemTime(Date.now() + 3000);
      return { action: 'decline' };
    };
    const { site, send } = await board({}, { answer });
    const error = { code: 'USER_DECLINED', message: expect.stringContaining('did not agree') };
    expect(await send('/post', 'hello')).toMatchObject({ sent: false, error });
    expect(site.pages()).toEqual([]);
  });
});

test('a send that meets a prompt says how to answer it, but never asks for a secret', async () => {
  const { send } = await board({ '/pin': '11 PIN?\r\n' });
  expect(await send('/post')).toMatchObject({ kind: 'input', next_step: expect.stringContaining('answer as input') });
  expect((await send('/pin')).next_step).toMatch(/^Do not ask/);
});
