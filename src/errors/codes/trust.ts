import type { ErrorTable } from './entry.js';

export const TRUST_ERRORS = {
  TLS_ERROR: {
    kind: 'connection',
    message: 'The TLS handshake failed.',
    nextStep: 'Check that the port is a Gemini port. The server must offer TLS 1.2 or later.',
  },
  CERTIFICATE_CHANGED: {
    kind: 'certificate',
    message: "The server's certificate differs from the one pinned for it. Nothing was sent.",
    nextStep:
      'This is a renewal or an interception; same_key and pin_expired point to a renewal. Ask the person. If they ' +
      'accept it, pin presented_fingerprint for host and port, with gemini_trust_update or `porchlight trust pin`.',
    forPerson: ({ pin }) =>
      pin
        ? `This is a renewal or an interception. If you accept it, run: porchlight trust pin ${pin}`
        : 'Run `porchlight fetch` on that site to see both certificates, and how to accept the new one.',
    forVisitor: "The portal's operator has to accept the new certificate. The About page says how to ask.",
  },
  CERTIFICATE_EXPIRED: {
    kind: 'certificate',
    message: "The server's certificate has expired.",
    nextStep: 'Wait for the owner to renew it, or unset GEMINI_TOFU_REJECT_EXPIRED.',
  },
  CERTIFICATE_NOT_YET_VALID: {
    kind: 'certificate',
    message: "The server's certificate is not valid yet, so it was not pinned.",
    nextStep: "Check this computer's clock. If it is right, try again later.",
  },
  CERTIFICATE_UNVERIFIED: {
    kind: 'certificate',
    message: 'The server showed no certificate to compare with its pin.',
    nextStep: 'The server is at fault. Try again later.',
  },
  CERTIFICATE_STORE_UNAVAILABLE: {
    kind: 'certificate',
    message: 'Pins and identities cannot be read or written, so no capsule can be verified.',
    nextStep: 'Make the data folder writable, or set PORCHLIGHT_DATA_DIR to one that is.',
  },
  TOFU_DISABLED: {
    kind: 'operator',
    message: 'Certificate pinning is switched off.',
    nextStep: 'Set GEMINI_TOFU_ENABLED=true to use pins.',
  },
  CLIENT_CERTS_DISABLED: {
    kind: 'operator',
    message: 'Identities are switched off.',
    nextStep: 'Set GEMINI_CLIENT_CERTS_ENABLED=true to use them.',
  },
  FINGERPRINT_MISMATCH: {
    kind: 'request',
    message: 'The stored certificate has another fingerprint, so nothing was removed.',
    nextStep: 'List the entries, and give the fingerprint of the one to remove.',
  },
  CERTIFICATE_EXISTS: {
    kind: 'request',
    message: 'An identity already covers this URL.',
    nextStep: 'Fetch the page to use it. To replace it, remove it first.',
  },
  USER_DECLINED: {
    kind: 'request',
    message: 'The person did not agree, so nothing was changed.',
    nextStep: 'Do not try again unless they ask for it.',
  },
} as const satisfies ErrorTable;
