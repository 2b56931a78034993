import fc from 'fast-check';
import { expect, test } from 'vitest';
import { removeDotSegments } from '../../src/formats/dot-segments.js';
import { normaliseEscapes } from '../../src/formats/percent.js';
import { resolveLink } from '../../src/formats/resolve-link.js';
import { parseUrl } from '../../src/formats/url.js';
import { SEEDED } from '../support/reader.js';

test('a relative link leads where merging the paths and removing dot segments does', () => {
  const segment = fc.constantFrom('a', 'b', '..', '..', '.', '', '%2E%2e', 'c..', '%2F');
  const path = fc.array(segment, { maxLength: 6 }).map((segments) => segments.join('/'));
  const relative = path.filter((text) => /^[^/]/.test(text));
  const root = fc.constantFrom('gemini://h/', 'gopher://h/1/', 'gopher://h/1');
  const property = fc.property(root, path, fc.array(relative, { minLength: 3 }), (start, page, links) => {
    const base = parseUrl(start + page);
    const folder = (base.scheme === 'gopher' ? `/1${base.path}` : base.path).replace(/[^/]*$/, '');
    for (const link of links)
      expect(resolveLink(base, link)).toBe(`${base.scheme}://h${removeDotSegments(normaliseEscapes(folder + link))}`);
  });
  fc.assert(property, SEEDED);
});
