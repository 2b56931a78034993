import type { ErrorTable } from './entry.js';

const PIN_IF_ACCEPTED =
  'If they accept it, pin presented_fingerprint for host and port, with gemini_trust_update or `porchlight trust pin`.';

/** The wording of CERTIFICATE_CHANGED for each thing that can be known about the change. */
export const CERTIFICATE_VERDICTS = {
  sameKey: {
    message:
      'The server has a new certificate with the same key, which an interceptor could not show. Nothing was sent.',
    nextStep: `Tell the person that this is a renewal, and safe to accept. ${PIN_IF_ACCEPTED}`,
  },
  expired: {
    message:
      'The server has a new certificate, and the pinned one had expired, so a renewal is likely. Nothing was sent.',
    nextStep: `Tell the person that this is probably a renewal, though nothing proves it. ${PIN_IF_ACCEPTED}`,
  },
  newKey: {
    message:
      'The server has a new certificate and a new key, though the pinned one had not expired. The owner may have ' +
      'replaced it, or someone may be intercepting the connection. Nothing was sent.',
    nextStep: `Warn the person of a possible interception: they should check the fingerprint with the owner first. ${PIN_IF_ACCEPTED}`,
  },
  unknownKey: {
    message:
      "The server's certificate differs from the pinned one, whose key was never seen, so an interception cannot be " +
      'ruled out. Nothing was sent.',
    nextStep: `Tell the person that the cause is unknown: they should check the fingerprint with the owner first. ${PIN_IF_ACCEPTED}`,
  },
} as const;

export const TRUST_ERRORS = {
  TLS_ERROR: {
    kind: 'connection',
    message: 'The TLS handshake failed.',
    nextStep: 'Check that the port is a Gemini port. The server must offer TLS 1.2 or later.',
  },
  CERTIFICATE_CHANGED: {
    kind: 'certificate',
    message: "The server's certificate differs from the one pinned for it. Nothing was sent.",
    nextStep: `Ask the person. ${PIN_IF_ACCEPTED}`,
    forPerson: ({ pin }) =>
      pin
        ? `If you accept the new certificate, run: porchlight trust pin ${pin}`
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
  APPROVAL_NEEDED: {
    kind: 'request',
    message: "The request may post or change something under the person's identity, so it was not sent.",
    nextStep: 'If the person wants it sent, call gemini_send with that url and any input.',
  },
  NOT_ANSWERED: {
    kind: 'request',
    message: 'The question was cancelled, or the client did not show it, so nothing was done.',
    nextStep: 'Tell the person, who can do the same at the terminal.',
  },
  USER_DECLINED: {
    kind: 'request',
    message: 'The person did not agree, so nothing was done.',
    nextStep: 'Do not try again unless they ask for it.',
  },
} as const satisfies ErrorTable;
