import { gemtext, plain } from '../../support/sites.js';
import { type Cases, PNG, serving } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a picture sent as text': [
      serving('/a', Buffer.concat([Buffer.from(gemtext('')), PNG])),
      'warning',
      'not text',
      { replacement: 'image/png' },
    ],
    'gemtext sent as bytes': [serving('/a.gmi', '20 application/octet-stream\r\n# Hi\n'), 'warning', 'text/gemini'],
  },
  passes: { 'a view of the source': serving('/raw/a.gmi', plain('# Hi\n')) },
};
