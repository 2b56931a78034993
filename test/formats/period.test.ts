import { expect, test } from 'vitest';
import { parsePeriod } from '../../src/formats/time.js';

const NOW = Date.parse('2024-03-31T10:00Z');

test.each([
  ['2023', '2023-01-01T00:00Z', '2023-12-31T23:59:59.999Z'],
  ['2024-02', '2024-02-01T00:00Z', '2024-02-29T23:59:59.999Z'],
  [' 2024-02-05 ', '2024-02-05T00:00Z', '2024-02-05T23:59:59.999Z'],
  ['2024-02-05T08:00+01:00', '2024-02-05T07:00Z'],
  ['2w', '2024-03-17T10:00Z'],
  ['1m', '2024-02-29T10:00Z'],
  ['6mo', '2023-09-30T10:00Z'],
  ['15 Months ago', '2022-12-31T10:00Z'],
  ['2y', '2022-03-31T10:00Z'],
])('%s as since and as until', (text, since, until = since) => {
  expect(parsePeriod({ since: text, until: text }, NOW)).toEqual({
    since: Date.parse(since),
    until: Date.parse(until),
  });
});

test.each([
  [{ until: '2024-13' }, /^until is neither/],
  [{ since: '30min' }, /^since is neither/],
  [{ since: '1m', until: '1y' }, /later than until/],
])('%j is refused', (request, message) => {
  expect(() => parsePeriod(request, NOW)).toThrow(message);
});
