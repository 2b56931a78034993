import { type Rule, warning } from '../rule.js';

const BAD_LINE = warning(
  'This line is not understood, so it is not obeyed.',
  'Write a name, a colon, and then a status with its text, a media type, or parameters that start with ";".',
);

export const agateMeta: Rule = {
  name: 'agate-meta',
  site({ badMetaLines }, report) {
    for (const bad of badMetaLines) report(BAD_LINE, bad, { evidence: bad.content });
  },
};
