import type { ErrorTable } from './entry.js';

export const FETCHING_ERRORS = {
  INVALID_REQUEST: {
    kind: 'request',
    message: 'The URL or another argument is not valid.',
    nextStep: 'Correct it and ask again. A URL looks like gemini://example.org/ or gopher://example.org/.',
  },
  BLOCKED: {
    kind: 'operator',
    message: 'The address is local or private, or the port is not allowed.',
    nextStep: 'Use a public address. Only the operator can change this, with the ALLOW_LOCAL_HOSTS settings.',
    forVisitor: 'The portal visits public Gemini and Gopher servers only.',
  },
  DNS_ERROR: {
    kind: 'dns',
    message: 'The host name does not resolve.',
    nextStep: 'Check its spelling and the network connection. The site may be gone.',
  },
  FETCH_ERROR: {
    kind: 'connection',
    message: 'The connection was refused, broke or timed out.',
    nextStep: 'Small servers are often down for a while. Try again later.',
  },
  BLOCKED_BY_ROBOTS: {
    kind: 'robots',
    message: "The site's robots.txt asks this kind of visitor to stay out of that page.",
    nextStep: "That is the owner's choice: do not look for a way round it. A person can open the URL in a browser.",
    forVisitor: 'If the site is yours, change that line and ask again.',
  },
  NOT_FETCHABLE: {
    kind: 'request',
    message: 'This Gopher item is an interactive session (telnet, tn3270 or CSO), not a document.',
    nextStep: 'A person can connect to it with a client for that service.',
  },
  ROBOTS_UNAVAILABLE: {
    kind: 'temporary',
    message: "The site's robots.txt could not be read, so the owner's wishes are unknown.",
    nextStep: 'The site may be down or busy. Try again in a minute or more.',
  },
  TEMPORARY_ERROR: {
    kind: 'temporary',
    message: 'The capsule reported a temporary failure.',
    nextStep: 'Try again later, not at once.',
    forPerson: ({ wait }) =>
      wait
        ? `Leave this host alone for ${wait}. Nothing will be sent to it before then.`
        : 'Try again later, not at once.',
    forVisitor: 'Try again later.',
  },
  PERMANENT_ERROR: {
    kind: 'permanent',
    message: 'The capsule reported a permanent failure.',
    nextStep:
      "Do not repeat this request. Check the URL. Unless it is the capsule's front page, look for a link there.",
  },
  GOPHER_ERROR: {
    kind: 'permanent',
    message: 'The Gopher server answered with an error line.',
    nextStep: "Check the selector and item type. Unless this is the server's root menu, look for the item there.",
  },
  SLOW_DOWN: {
    kind: 'wait',
    message: 'The wait for a turn at this host is longer than the deadline. Nothing was sent.',
    nextStep: 'Leave this host alone for retry_after_seconds, then ask again.',
    forPerson: ({ wait = 'a while' }) => `Leave this host alone for ${wait}, then ask again.`,
    forVisitor: 'The site has asked for a pause. Try again later.',
  },
  ASK_AGAIN: {
    kind: 'wait',
    message: 'The call ran out of time before this URL had answered.',
    nextStep: 'Ask for it again, alone or with the others that are left.',
  },
  RESULT_TOO_LARGE: {
    kind: 'request',
    message: 'The result is too large to return.',
    nextStep: 'Ask for less at a time. Only the operator can raise PORCHLIGHT_MAX_RESULT_CHARS.',
  },
  PROTOCOL_ERROR: {
    kind: 'malformed',
    message: 'The reply does not start with a valid Gemini header.',
    nextStep: 'Check that the port is a Gemini port. If it is, the server is at fault and a retry will not help.',
  },
  INVALID_STATUS: {
    kind: 'malformed',
    message: 'The status code is outside the range 10 to 69 that Gemini defines.',
    nextStep: 'The server is at fault, and a retry will not help.',
  },
  INVALID_REDIRECT: {
    kind: 'permanent',
    message: 'The redirect has no usable target, or leads back to where it began.',
    nextStep: "The server is at fault. Unless this is the capsule's front page, look for another link there.",
  },
  CONTENT_FILTERED: {
    kind: 'operator',
    message: "The page's media type is on the deny list.",
    nextStep: 'Choose another page. Only the operator can change GEMINI_DENIED_MIME_TYPES.',
  },
  NOT_A_FEED: {
    kind: 'request',
    message: 'The page is not Atom, RSS, twtxt, gemtext or a menu, so it cannot be read as a feed.',
    nextStep: 'Fetch it as a page, or look on the front page for a gemlog, phlog or feed link.',
  },
  NOT_FOLLOWABLE: {
    kind: 'request',
    message: 'The URL is a search, an action or a file, so it cannot be checked for posts.',
    nextStep: "Give the site's front page, its log or its feed.",
  },
  FOLLOWING_WITHHELD: {
    kind: 'operator',
    message: 'Anyone on the network may call this server, so the list of followed sites is withheld.',
    nextStep: 'Give urls. Only the operator can change this, by setting PORCHLIGHT_HTTP_TOKEN.',
  },
} as const satisfies ErrorTable;
