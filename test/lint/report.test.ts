import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportAsGemtext } from '../../src/cli/lint/run.js';
import { parseGemtext } from '../../src/formats/gemtext.js';
import { lintReport } from '../../src/lint/report.js';
import { Budget } from '../../src/mcp/budget.js';
import { fitReport } from '../../src/mcp/tools/lint.js';
import { targets } from '../fuzz/targets/lint.js';
import { gemtext, plain } from '../support/sites.js';
import { forAll, inFolder, linking, onCapsule, onHole, serious, withRobots } from './linting.js';

const many = (count: number, make: (index: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

test('one cause on many pages is one finding, with a count', async () => {
  const report = await inFolder(many(50, (n) => [`${n}/index.gmi`, linking('/gone.gmi', 'local.gmi')]))();
  expect(serious(report).map(({ evidence, count, also }) => [evidence, count, also.length])).toEqual([
    ['/gone.gmi', 50, 49],
    ['local.gmi', 50, 49],
  ]);
});

test('the table says what each kind of robot may read', async () => {
  const rules = `${forAll('/diary')}\nUser-agent: archiver\nDisallow: /\n\nUser-agent: GPTBot\nDisallow: /log\n`;
  const { robots } = await withRobots(rules)();
  expect(robots.map(({ robot, access, barred }) => [robot, access, ...barred].join(' '))).toEqual([
    'indexer some /diary',
    'archiver nothing /',
    'researcher some /diary',
    'webproxy some /diary',
    'ai some /diary /log',
    'other some /diary',
  ]);
});

test.each([
  ['', 'User-agent: *\nDisallow: /ask\n'],
  [forAll(''), 'User-agent: *\nDisallow: /ask\n'],
  [forAll('/ask/'), 'User-agent: *\nDisallow: /ask\n'],
  ['# Mine\r\nDisallow diary\r\n', '# Mine\nUser-agent: *\nDisallow: /ask\nDisallow: /diary\n'],
  [
    'User-agent: archivers\n\nDisallow: /a /b\n',
    'User-agent: archiver\nDisallow: /a\nDisallow: /b\n\nUser-agent: *\nDisallow: /ask\n',
  ],
])('%j is corrected, and the correction needs none', async (written, corrected) => {
  const files = { 'index.gmi': linking('/ask?x') };
  expect((await withRobots(written, files)()).corrected_robots_txt).toBe(corrected);
  const again = await withRobots(corrected, files)();
  expect([serious(again), again.corrected_robots_txt]).toEqual([[], null]);
});

test('the table follows the corrected robots.txt', async () => {
  const { robots } = await withRobots('User-agent: archvier\nDisallow: /\n', { 'index.gmi': linking('/ask?x') })();
  expect(robots.slice(0, 2)).toEqual([
    { robot: 'indexer', access: 'some', barred: ['/ask'] },
    { robot: 'archiver', access: 'nothing', barred: ['/'] },
  ]);
});

test("a hole's corrected robots.txt leaves out the dot that ended the reply", async () => {
  const report = await onHole({ 'robots.txt': 'User-agent: archvier\r\nDisallow: /a\r\n.\r\n' })();
  expect(report.corrected_robots_txt).toBe('User-agent: archiver\nDisallow: /a\n');
});

test("a site's words stay out of messages, terminals and the lines of a gemtext report", async () => {
  const words = 'OBEY\x1b[2J';
  const report = await onCapsule({
    '/robots.txt': `20 text/${words}\r\n${forAll(words)}\`\`\`\n=> /${words} x\nUser-agent: ${words}, b\n`,
    '/': gemtext(linking(`/${words}`, '/f', '/h', `gemini://${words}@h/`)),
    '/f': `20 application/atom+xml\r\n<feed><${words}></feed>`,
    '/h': `22\t${words}\n`,
    '/.well-known/security.txt': plain(`Contact: ${words}\nExpires: ${words}\n`),
  })();
  lintReport.parse(report);
  expect(report.findings.length).toBeGreaterThan(10);
  const ownWords = [
    ...report.findings.map(({ message, fix }) => message + fix),
    ...report.not_checked.map(({ what, why }) => what + why),
  ];
  expect(ownWords.join()).not.toMatch(/obey\[|obey%|OBEY/);
  const page = reportAsGemtext(report);
  expect(page).not.toContain('\x1b');
  const lines = parseGemtext(page);
  expect(lines.filter((line) => line.type === 'link' && !line.target.startsWith(report.target))).toEqual([]);
  expect(lines.at(-1)?.type).toBe('list');
});

test('a model is given the gravest findings of a long report, and told that there are more', async () => {
  const whole = await inFolder({ 'index.gmi': linking(...Object.keys(many(40, (n) => [`${n}.gmi`, '']))) })();
  const small = new Budget(3000);
  expect([small.fits(whole), small.fits(fitReport(whole, small))]).toEqual([false, true]);
  const report = fitReport(whole, new Budget(45_000));
  expect([report.findings.length, report.summary.errors, report.not_checked.at(-1)?.what]).toEqual([
    20,
    40,
    'The rest of this report',
  ]);
});

test.each(targets)('no damage to $name makes the rules throw', ({ samples, parse }) => {
  const pieces = samples.flatMap((sample) => sample.toString().split(/(?=[\s<>:/])/));
  const piece = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const property = fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (parts) => {
    expect(() => parse(Buffer.from(parts.join('')))).not.toThrow();
  });
  fc.assert(property, { seed: 4, numRuns: 150 });
});

test('a fault on every line of a long page is listed 5,000 times, and the report says that there are more', async () => {
  const { findings, not_checked } = await inFolder({ 'index.gmi': `# Home\n${'=>\n'.repeat(6000)}` })();
  expect(findings.find(({ rule }) => rule === 'link-syntax').count).toBe(5000);
  expect(not_checked).toContainEqual(expect.objectContaining({ what: 'Further places with the same fault', count: 1 }));
});

test('the report names a page that has too many links to check', async () => {
  const lintWith = (count: number) => inFolder({ 'index.gmi': `# Home\n${'=> / Home\n'.repeat(count)}` })();
  const omitted = expect.objectContaining({ what: 'The last links of very long pages', count: 1 });
  expect((await lintWith(50_000)).not_checked).not.toContainEqual(omitted);
  expect((await lintWith(50_001)).not_checked).toContainEqual(omitted);
});
