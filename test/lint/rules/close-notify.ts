import { gemtext } from '../../support/sites.js';
import { type Cases, home, serving } from '../linting.js';

const abruptly =
  (reply: string) =>
  ({ socket }) =>
    void socket.write(reply, () => socket.destroy());

export const cases: Cases = {
  fails: {
    'a page': [serving('/a', abruptly(gemtext(home()))), 'warning', 'close_notify'],
    'an error alone': [serving('/a', abruptly('51 No\r\n')), 'warning', 'close_notify'],
  },
  passes: { 'a proper close': serving('/a', '51 No\r\n') },
};
