import { expect, it } from 'vitest';
import { ProcessorWatch } from '../../src/library/crawler/processor-watch.js';

it.each([
  ['a crawl that is always at work', true, [[60, 1]]],
  [
    'one that is at work for half of its run',
    true,
    [
      [60, 1],
      [60, 0.1],
    ],
  ],
  ['one with time to spare', false, [[60, 0.85]]],
  ['a short one', false, [[5, 1]]],
  [
    'a long one with a busy start',
    false,
    [
      [20, 1],
      [600, 0.1],
    ],
  ],
])('for %s, that the processor was the limit is %s', (_, expected, phases) => {
  const times = { active: 0, idle: 0 };
  const watch = new ProcessorWatch(() => ({ ...times }));
  for (const [seconds, share] of phases) {
    for (let tenth = 0; tenth < seconds * 10; tenth++) {
      times.active += 100 * share;
      times.idle += 100 * (1 - share);
      watch.look();
    }
  }
  expect(watch.wasTheLimit).toBe(expected);
});
