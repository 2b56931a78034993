import { expect, test } from 'vitest';
import * as z from 'zod';
import { readArguments } from '../../src/mcp/arguments.js';

const input = z.object({
  url: z.string(),
  sites: z.array(z.string()).optional(),
  find: z.string().nullish(),
  charset: z.string().nullish(),
  max_chars: z.int().min(1).nullish(),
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
  [{ sites: null, find: null, view: null, offset: null, limit: null, refresh: null }, {}],
  [{ sites: [], view: '', offset: '', limit: 0, refresh: 'null' }, {}],
  [{ sites: '', view: 'None', unknown: 1 }, {}],
  [
    { find: 1984, view: 'TEXT' },
    { find: '1984', view: 'text' },
  ],
  [{ find: 'null' }, { find: 'null' }],
  [{ find: '' }, { find: '' }],
  [{ url: ['v'] }, { url: 'v' }],
  [{ sites: JSON.stringify(TWO) }, { sites: TWO }],
  [{ sites: TWO.join(', ') }, { sites: TWO }],
  [{ sites: TWO.join('\n') }, { sites: TWO }],
  [{ sites: TWO[0] }, { sites: [TWO[0]] }],
  [{ sites: `['${TWO.join("', '")}']` }, { sites: TWO }],
  [{ sites: `[${TWO.join(', ')}]` }, { sites: TWO }],
  [{ sites: [JSON.stringify(TWO)] }, { sites: TWO }],
  [{ charset: 'null', offset: false, view: false, refresh: {} }, {}],
  [
    { maxChars: '1,000', offset: '1e3' },
    { max_chars: 1000, offset: 1000 },
  ],
])('%j is taken as %j', (given, taken) => {
  expect(readArguments({ input }, { url: 'u', ...given })).toEqual({ url: 'u', ...taken });
});

test.each([
  [{ url: null }, 'url is missing.', 'url as a string'],
  [{ url: ['sesame', 'b'] }, 'url is not valid.', 'url as a string'],
  [{ offset: -1 }, 'offset is not valid.', 'offset as a whole number from 0'],
  [{ limit: '1.5' }, 'limit is not valid.', 'limit as a whole number from 1 up to 50'],
  [{ sites: [{}] }, 'sites is not valid.', 'sites as a list, each item a string'],
  [
    { view: 'sesame', refresh: 'maybe' },
    'view is not valid. refresh is not valid.',
    'view as one of text, lines, and refresh as true or false',
  ],
])('%j is refused, with the remedy', (given, message, remedy) => {
  expect(() => readArguments({ input }, { url: 'u', ...given })).toThrow(
    expect.objectContaining({ code: 'INVALID_REQUEST', message, nextStep: `Call again with ${remedy}.` }),
  );
});

test('url and urls stand for each other, but several URLs are not one', () => {
  expect(readArguments({ input: z.object({ urls: z.array(z.string()) }) }, { url: 'u' })).toEqual({ urls: ['u'] });
  expect(readArguments({ input }, { urls: ['u'] })).toEqual({ url: 'u' });
  expect(() => readArguments({ input }, { urls: TWO })).toThrow('url is not valid.');
});
