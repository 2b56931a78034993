import { ERRORS } from '../../../src/errors/codes.js';
import { code, page, table } from './markdown.js';

export const errorsPage = () =>
  page(
    'Errors',
    "Look up an error's `code` here. Its `message` and `next_step` may be more exact than those below, and never quote a server: " +
      "a server's own words are in `meta`. The other fields are under [`error`](tools.md#error).",
    'Commands exit with 1 on an error and 2 on wrong usage. With `--json` they print the error result.',
    table(
      ['Code', 'Meaning', 'Next step'],
      Object.entries(ERRORS).map(([name, { message, nextStep }]) => [code(name), message, nextStep]),
    ),
  );
