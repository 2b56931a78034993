import { expect, test } from 'vitest';
import { readFrontMatter } from '../../src/formats/front-matter.js';

const RULE = '-'.repeat(80);

test.each([
  ['+++\ntitle = "A \\"B\\""\n+++\nText', { lineCount: 3, title: 'A "B"' }],
  ["---\nlayout: post\ntitle: 'Ash''s'\n--- \n", { lineCount: 4, title: "Ash's" }],
  ['\n---\ntitle: Pears: a note\n---', { lineCount: 4, title: 'Pears: a note' }],
  ['---\ndate: 2024-01-02\ntitle: >\n  Pears\n---', { lineCount: 5, title: null }],
  [`${RULE}\n\ntitle: "Pears" date: 2010-10-03 tags:\n\n* "a"\n\n${RULE}\nText`, { lineCount: 7, title: 'Pears' }],
  ['---\nNote: back in May\n---', null],
  ['---\ntitle: never closed', null],
  ['# Pears\n---\ntitle: A\n---', null],
  ['', null],
])('the front matter of %j', (text, expected) => {
  expect(readFrontMatter(text.split('\n'))).toEqual(expected && expect.objectContaining(expected));
});

test('a title in quotes may be wrapped', () => {
  const lines = ['---', 'title: "How to blet', '  a medlar" date: 2026-01-02', 'tags: "fruit"', '---'];
  expect(readFrontMatter(lines)?.title).toBe('How to blet a medlar');
});
