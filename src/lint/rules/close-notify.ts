import { type Rule, warning } from '../rule.js';

const UNCONFIRMED = warning(
  'The server closes without TLS close_notify, so clients cannot tell a whole reply from a cut one.',
  'Shut TLS down before closing the socket, after errors too. A newer version of the server may do so.',
);

export const closeNotify: Rule = {
  name: 'close-notify',
  document(document, _site, report) {
    if (document.reply?.incomplete === 'unconfirmed') report(UNCONFIRMED, document);
  },
};
