import { gemtext, plain } from '../../support/sites.js';
import { type Cases, PNG, serving } from '../linting.js';

const stream = ({ socket }) => void socket.write(plain('On air\n'));
const env = { GEMINI_TIMEOUT_SECONDS: '1', GEMINI_MAX_RESPONSE_SIZE: '2048' };

export const cases: Cases = {
  fails: {
    'a stream': [serving('/radio', stream, undefined, { env }), 'warning', 'did not end'],
    'a very long page': [
      serving('/a', gemtext('word\n'.repeat(1000)), undefined, { env: { ...env, GEMINI_TIMEOUT_SECONDS: '30' } }),
      'advice',
      'larger',
    ],
  },
  passes: {
    'a large picture': serving('/a.png', Buffer.concat([Buffer.from('20 image/png\r\n'), PNG, Buffer.alloc(200_000)])),
  },
};
