import { advice, type Rule } from '../rule.js';

const NO_TITLE = advice('This page has no heading.', 'Start it with a line such as "# My title".');

export const gemtextTitle: Rule = {
  name: 'gemtext-title',
  document(document, _site, report) {
    const { lines } = document;
    if (lines.length > 0 && !lines.some(({ type }) => type === 'heading')) report(NO_TITLE, document);
  },
};
