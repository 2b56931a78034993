import { expect, test } from 'vitest';
import * as z from 'zod';
import { readArguments } from '../../src/mcp/arguments.js';

const input = z.object({
  url: z.string(),
  urls: z.array(z.string()).optional(),
  find: z.string().nullish(),
  view: z.enum(['text', 'lines']).nullish(),
  offset: z.int().min(0).optional(),
  limit: z.int().min(1).max(50).nullish(),
  refresh: z.boolean().optional(),
});
const TWO = ['gemini://a/x,y', 'gopher://b/0/c d'];

test.each([
  [
    { offset: '0', limit: ' 5 ', refresh: 'True' },
    { offset: 0, limit: 5, refresh: true },
  ],
  [
    { offset: '12.0', refresh: 0 },
    { offset: 12, refresh: false },
  ],
  [{ urls: null, find: null, view: null, offset: null, limit: null, refresh: null }, {}],
  [{ urls: [], view: '', offset: '', limit: 0, refresh: 'null' }, {}],
  [{ urls: '', view: 'None', unknown: 1 }, {}],
  [
    { find: 1984, view: 'TEXT' },
    { find: '1984', view: 'text' },
  ],
  [{ find: 'null' }, { find: 'null' }],
  [{ find: '' }, { find: '' }],
  [{ url: ['v'] }, { url: 'v' }],
  [{ urls: JSON.stringify(TWO) }, { urls: TWO }],
  [{ urls: TWO.join(', ') }, { urls: TWO }],
  [{ urls: TWO.join('\n') }, { urls: TWO }],
  [{ urls: TWO[0] }, { urls: [TWO[0]] }],
])('%j is taken as %j', (given, taken) => {
  expect(readArguments(input, { url: 'u', ...given })).toEqual({ url: 'u', ...taken });
});

test.each([
  [{ url: null }, 'url is missing.', 'url as a string'],
  [{ url: ['sesame', 'b'] }, 'url is not valid.', 'url as a string'],
  [{ offset: -1 }, 'offset is not valid.', 'offset as a whole number from 0'],
  [{ limit: '1.5' }, 'limit is not valid.', 'limit as a whole number from 1 up to 50'],
  [{ urls: [{}] }, 'urls is not valid.', 'urls as a list, each item a string'],
  [
    { view: 'sesame', refresh: 'maybe' },
    'view is not valid. refresh is not valid.',
    'view as one of text, lines, and refresh as true or false',
  ],
])('%j is refused, with the remedy', (given, message, remedy) => {
  expect(() => readArguments(input, { url: 'u', ...given })).toThrow(
    expect.objectContaining({ code: 'INVALID_REQUEST', message, nextStep: `Call again with ${remedy}.` }),
  );
});
