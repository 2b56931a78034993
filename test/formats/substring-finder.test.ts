import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SubstringFinder } from '../../src/formats/substring-finder.js';
import { SEEDED } from '../support/reader.js';

test('it finds the needles that `includes` finds', () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '\u0100'), minLength, maxLength, size: 'max' });
  const needles = fc.array(text(1, 6), { maxLength: 40, size: 'max' });
  const property = fc.property(needles, fc.array(text(0, 30), { maxLength: 3 }), (wanted, texts) => {
    const expected = wanted.filter((needle) => texts.some((each) => each.includes(needle)));
    expect(new SubstringFinder(wanted).foundIn(texts)).toEqual(new Set(expected));
  });
  fc.assert(property, SEEDED);
});
