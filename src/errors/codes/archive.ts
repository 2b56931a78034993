import type { ErrorTable } from './entry.js';

export const ARCHIVE_ERRORS = {
  NO_LIBRARY: {
    kind: 'absent',
    message: 'There is no library on this computer yet.',
    nextStep:
      'Nothing can be searched or read there until a person makes one, with `porchlight crawl URL`, or `porchlight crawl --followed` for the sites that they follow.',
  },
  NOT_INVITED: {
    kind: 'robots',
    message: "The site's robots.txt does not invite Porchlight's crawler.",
    nextStep: 'If the site is yours, add the lines `User-agent: porchlight` and `Disallow:` to it, and ask again.',
  },
  NO_COPY: {
    kind: 'absent',
    message: 'The library holds no copy of that page.',
    nextStep: 'Only the site itself can give the page. If the site is down, the page cannot be read for now.',
  },
  PORTAL_ERROR: {
    kind: 'malformed',
    message: "The portal's answer is not one that Porchlight can read.",
    nextStep:
      'Read the sites themselves instead. Tell the person that PORCHLIGHT_PORTAL must name a portal that runs with `--assistants`.',
  },
  NOTHING_TO_COMPARE: {
    kind: 'absent',
    message: 'The archive holds only one version of that page.',
    nextStep: 'Compare again once it has changed and been saved with `porchlight archive save`.',
  },
  NOT_ARCHIVED: {
    kind: 'request',
    message: 'The reply is of a kind that the archive does not keep.',
    nextStep: 'Read it with `porchlight fetch` instead.',
  },
  INVALID_WARC: {
    kind: 'request',
    message: 'The file holds no WARC record that can be read. Nothing was imported.',
    nextStep: 'Name a .warc or .warc.gz file as it was written: changing its line ends breaks every record.',
  },
} as const satisfies ErrorTable;
