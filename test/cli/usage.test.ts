import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.js';
import { product } from '../support/product.js';

const withDescendants = (command: Command): Command[] => [
  command,
  ...command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== 'help')
    .flatMap(withDescendants),
];

test("every command's help has an example", () => {
  const lacking = withDescendants(createProgram()).filter((command) => {
    const help = [];
    command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
    return !/Examples?:\n +porchlight/.test(help.join(''));
  });
  expect(lacking.map((command) => command.name())).toEqual([]);
});

test.each([
  [['fetsh'], /unknown command/],
  [['example.org'], /porchlight fetch example.org/],
  [['fetch'], /missing required argument/],
  [['fetch', 'a', 'b'], /too many arguments/],
  [['fetch', 'a', '--offset', 'x'], /whole number/],
  [['guard', '--gemini-upstream', '127.0.0.1:1966', '--gemini-upstream=127.0.0.1:1967'], /upstream was given twice/],
  [['host', '.', '--cert', 'ash.pem', '--cert', 'elm.pem'], /--cert was given twice/],
  [['--transport', 'pigeon'], /Allowed choices/],
])('%j is wrong usage', async (args, advice) => {
  expect(await product().run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(advice) });
});
