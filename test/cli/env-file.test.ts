import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { environmentWith } from '../../src/cli/env-file.js';
import { folder } from '../support/folders.js';

const read = (content) => environmentWith(join(folder({ 'my.env': content }), 'my.env'));

test.each([
  ['a line of spaces', 'A=1\n   \nGEMINI_ALLOWED_HOSTS=ash.example'],
  [
    'a comment that is indented',
    '  # GOPHER_ALLOWED_HOSTS\r\n\texport GEMINI_ALLOWED_HOSTS = "ash.example" # mine\r\n',
  ],
  ['a title', 'My settings\rGEMINI_ALLOWED_HOSTS=ash.example\r'],
  ['a byte order mark', Buffer.from('\uFEFFGEMINI_ALLOWED_HOSTS=ash.example\r\n', 'utf16le')],
])('a variable is read after %s', (_, content) => {
  expect(read(content).GEMINI_ALLOWED_HOSTS).toBe('ash.example');
});

test.each(['GEMINI_ALLOWED_HOSTS a', 'set GEMINI_ALLOWED_HOSTS=a', '$env:GEMINI_ALLOWED_HOSTS="a"'])(
  'a line that would be skipped is refused: %s',
  (line) => {
    expect(() => read(`A=1\n${line}\n`)).toThrow(/^Line 2 of .* names GEMINI_ALLOWED_HOSTS/);
  },
);

test('so is one whose name is in lower case', () => {
  expect(() => read('gemini_allowed_hosts a\n')).toThrow(/names gemini_allowed_hosts/);
});

test('the environment wins, unless its value is empty', () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('GEMINI_ALLOWED_HOSTS', '').stubEnv('GOPHER_ALLOWED_HOSTS', 'birch.example');
  expect(read('GEMINI_ALLOWED_HOSTS=ash.example\nGOPHER_ALLOWED_HOSTS=ash.example')).toMatchObject({
    GEMINI_ALLOWED_HOSTS: 'ash.example',
    GOPHER_ALLOWED_HOSTS: 'birch.example',
  });
});
