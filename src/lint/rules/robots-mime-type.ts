import { essenceOf, parseMediaType } from '../../formats/media-type.js';
import { error, type Rule } from '../rule.js';

const WRONG_TYPE = error(
  'robots.txt is not served as text/plain, so some crawlers ignore it.',
  'Have the server send "20 text/plain" for this file.',
);

export const robotsMimeType: Rule = {
  name: 'robots-mime-type',
  site({ robots }, report) {
    for (const file of robots) {
      const meta = file.reply?.header?.meta;
      if (meta === undefined || file.groups.length === 0) continue;
      const mediaType = parseMediaType(meta);
      if (!mediaType || essenceOf(mediaType) !== 'text/plain') report(WRONG_TYPE, file, { evidence: meta });
    }
  },
};
