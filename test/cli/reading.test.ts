import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { renderPage } from '../../src/cli/terminal/page.js';
import { parseUrl } from '../../src/formats/url.js';
import { folder } from '../support/folders.js';
import { lacksSecondHost, SECOND_HOST } from '../support/loopback.js';
import { product } from '../support/product.js';
import { capsule, gemtext, hole, makeCertificate, plain } from '../support/sites.js';

test('fetch takes a bare host, follows redirects, numbers links, and passes on no escape codes', async () => {
  const site = await capsule({
    '/log': '31 /log/\r\n',
    '/log/': gemtext('# Log\x1b[2J\n=> a.gmi First\n```\n art\n```\n'),
    '/in': '10 Name?\r\n',
  });
  const { run, json } = product();
  const bare = site.url.replace('gemini://', '');
  expect(await run(['fetch', `${bare}/log`])).toMatchObject({
    code: 0,
    stdout: `# Log\n[1] First\n art\n\n[1] ${site.url}/log/a.gmi\n`,
  });
  expect((await json(['fetch', `${bare}/log`])).kind).toBe('redirect');
  expect((await run(['fetch', `${bare}/log/`, '--find', 'FIRST'])).stdout).toMatch(/6 +=> a.gmi First/);
  expect(await run(['fetch', `${bare}/in`])).toMatchObject({
    stdout: 'The capsule asks: Name?\n',
    stderr: expect.stringContaining('--input'),
  });
  expect(await run(['fetch', `${bare}/missing`])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/not found.*Check the URL/s),
  });
});

test('on a terminal, prose is wrapped and coloured, and preformatted text is left alone', () => {
  const { isTTY, columns } = process.stdout;
  const { env } = process;
  Object.assign(process.stdout, { isTTY: true, columns: 20 });
  process.env = { TERM: 'xterm' };
  onTestFinished(() => {
    Object.assign(process.stdout, { isTTY, columns });
    process.env = env;
  });
  const long = 'one two three four five six';
  const lines = renderPage({
    kind: 'gemtext',
    url: parseUrl('gemini://h/'),
    text: `## A\n* ${long}\n\`\`\`\n${long}\n`,
  }).split('\n');
  expect(lines).toEqual(['\x1b[1m## A\x1b[22m', '• one two three four', '  five six', long]);
});

test('--output saves a binary whole or not at all', async () => {
  const body = randomBytes(3_000_000);
  const site = await capsule({
    '/small': plain('as\r\nsent'),
    '/big': Buffer.concat([Buffer.from('20 image/png\r\n'), body]),
  });
  const gopher = await hole({});
  const { run, home } = product();
  const save = (url: string, ...more: string[]) => run(['fetch', url, '--output', 'out.png', ...more]);
  expect((await run(['fetch', `${site.url}/big`])).stdout).toMatch(/image\/png, over 1.0 MiB.*--output/);
  expect((await save(`${site.url}/big`)).code).toBe(0);
  expect(await save(`${site.url}/big`, '--max-size', '1M')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--max-size'),
  });
  expect([(await save(`${site.url}/missing`)).code, (await save(`${gopher.url}/9/missing`)).code]).toEqual([1, 1]);
  expect((await run(['fetch', `${site.url}/big`, '-o', 'no/such/folder'])).stderr).toMatch(/no such file or folder/);
  expect((await run(['fetch', `${site.url}/small`, '-o', '-'])).stdout).toBe('as\r\nsent');
  expect(readFileSync(join(home, 'out.png')).equals(body)).toBe(true);
  expect(readdirSync(home).sort()).toEqual(['data', 'out.png']);
});

test('feed lists entries, and robots names the line that says no', async () => {
  const site = await capsule({
    '/robots.txt': plain('User-agent: archiver\nDisallow: /log\n'),
    '/log/': gemtext('# Log\n=> a 2026-03-01 Sown\n'),
  });
  const { run, json } = product();
  expect((await run(['feed', `${site.url}/log/`])).stdout).toMatch(
    /^Log\n\n2026-03-01 {2}Sown\n +gemini:.*\/log\/a\n$/,
  );
  expect((await run(['robots', `${site.url}/log/x`])).stdout).toMatch(
    /archive .* no +line 2: Disallow: \/log \(User-agent: archiver\)/,
  );
  expect((await json(['robots', `${site.url}/log/x`])).roles.filter(({ allowed }) => !allowed)).toMatchObject([
    { role: 'archive' },
  ]);
  expect(site.pages()).toEqual(['/log/']);
});

test("robots reads a user's own file for the one role that the site lets in", async () => {
  const site = await capsule({
    '/robots.txt': plain('User-agent: *\nDisallow: /\n\nUser-agent: porchlight-lint\nDisallow:\n'),
    '/~oak/robots.txt': plain('User-agent: *\nDisallow: /\n'),
  });
  const { roles } = await product().json(['robots', `${site.url}/~oak/a`]);
  expect(roles.find(({ role }) => role === 'linter')).toMatchObject({ rule: { file: `${site.url}/~oak/robots.txt` } });
});

test("a suggested command quotes the server's URL, and --output can leave a redirect alone", async () => {
  const site = await capsule({ '/': "30 /a;$(b)'c\r\n", '*': '60\r\n' });
  const { run } = product();
  expect((await run(['fetch', site.url])).stderr).toContain(`--url '${site.url}/a;$(b)'\\''c'`);
  expect((await run(['fetch', site.url, '-o', 'out', '--no-follow-redirects'])).stdout).toMatch(/^Moved/);
});

test('a changed certificate comes with the command that accepts it', async () => {
  const site = await capsule({ '*': plain('ok') });
  const { run, json } = product();
  await run(['fetch', site.url]);
  site.useCertificate(await makeCertificate());
  const [, command] = /run: porchlight (trust pin \S+ \w+)/.exec((await run(['fetch', site.url])).stderr);
  await run(command.split(' '));
  expect((await run(['fetch', site.url])).stdout).toBe('ok\n');
  expect((await json(['trust', 'remove', site.url])).changed).toBe(true);
});

test('a person can list and clear holds', async () => {
  const site = await capsule({ '/a': '44 7200\r\n', '/b': plain('ok') });
  const { run, json } = product();
  expect((await run(['fetch', `${site.url}/a`])).stderr).toMatch(/alone for 2 h/);
  expect((await json(['holds'])).holds).toMatchObject([{ host: '127.0.0.1', strikes: 1 }]);
  expect([(await run(['holds', 'clear'])).code, await json(['holds', 'clear', '127.0.0.1'])]).toEqual([
    2,
    { cleared: 1 },
  ]);
  expect((await run(['fetch', `${site.url}/b`])).code).toBe(0);
});

test('an identity made elsewhere is imported, used, exported, and destroyed only on a yes', async () => {
  const site = await capsule({ '*': ({ identity }) => (identity ? plain(identity) : '60 Who?\r\n') });
  const [own, other] = [await makeCertificate(), await makeCertificate()];
  const HOME = folder({ 'a.crt': `\ufeff${own.cert.replaceAll('\n', ' \r\n')}`, 'a.key': own.key, 'b.key': other.key });
  const { run, json } = product({ HOME });
  expect(await run(['fetch', site.url])).toMatchObject({ code: 1, stderr: expect.stringContaining('identity create') });
  expect((await run(['identity', 'import', 'ash', 'a.crt', 'b.key'])).stderr).toMatch(/does not belong/);
  await run(['identity', 'import', 'ash', 'a.key', 'a.crt', '--url', site.url]);
  expect((await run(['fetch', site.url])).stdout.trim()).toBe(own.fingerprint);

  await run(['identity', 'export', 'ash', 'ash.pem']);
  if (process.platform !== 'win32') expect(statSync(join(HOME, 'ash.pem')).mode & 0o777).toBe(0o600);
  writeFileSync(join(HOME, 'taken'), 'mine');
  expect([
    (await run(['identity', 'export', 'ash', 'taken'])).code,
    (await run(['identity', 'remove', 'ash'])).code,
  ]).toEqual([1, 1]);
  await run(['identity', 'remove', 'ash', '--yes']);
  expect(await json(['identity', 'import', 'again', 'ash.pem'])).toMatchObject({
    fingerprint: own.fingerprint,
    urls: [],
  });
  await run(['identity', 'create', 'elm', '--url', site.url]);
  expect((await json(['identity'])).identities).toMatchObject([
    { name: 'again' },
    { name: 'elm', urls: [`${site.url}/`] },
  ]);
});

test
  .skipIf(lacksSecondHost)
  .each([['fetch'], ['fetch', '--output', 'saved'], ['feed'], ['robots'], ['submit'], ['archive', 'save']])(
  '%s %s advises a pin for the host whose certificate changed, which robots.txt may have redirected to',
  async (...command) => {
    const elsewhere = await capsule({}, { host: SECOND_HOST });
    const site = await capsule({ '/robots.txt': `31 ${elsewhere.url}/robots.txt\r\n` });
    const { run } = product();
    const authority = `${SECOND_HOST}:${elsewhere.port}`;
    await run(['trust', 'pin', authority, 'ab'.repeat(32)]);
    const { code, stderr } = await run([...command, `${site.url}/search-index.gmi.gz`]);
    expect(stderr).toContain(`run: porchlight trust pin ${authority} ${elsewhere.certificate.fingerprint}`);
    expect([code, site.pages()]).toEqual([1, []]);
  },
);
