import type { ErrorTable } from './entry.js';

export const LOCAL_ERRORS = {
  INVALID_SETTING: {
    kind: 'operator',
    message: 'A setting has a value that it cannot take.',
    nextStep: 'Correct it, or unset it to get the default.',
  },
  FILE_ERROR: {
    kind: 'system',
    message: 'A file or folder cannot be read or written.',
    nextStep: 'Check its path and permissions.',
  },
  PORT_UNAVAILABLE: {
    kind: 'system',
    message: 'The server cannot listen on that address and port.',
    nextStep: 'Stop the program that uses the port, or choose another one.',
  },
  SQLITE_MISSING: {
    kind: 'system',
    message: 'Porchlight needs SQLite. This Node has none that it can use, and the libsql package cannot be loaded.',
    nextStep:
      'Run Porchlight on Node 24 or later, or on Node 22 from 22.16. On Linux, macOS and Windows, installing it again with optional dependencies also works.',
  },
  STORE_UNAVAILABLE: {
    kind: 'store',
    message: 'A database in the data folder cannot be opened or written.',
    nextStep: 'Make the data folder writable, or set PORCHLIGHT_DATA_DIR to one that is.',
    aboutFile: (name) => `${name} in the data folder cannot be opened or written.`,
  },
  STORE_BUSY: {
    kind: 'locked',
    message: 'Another process has kept the database locked for too long.',
    nextStep: 'Try again when the other Porchlight command has finished.',
  },
  STORE_FULL: {
    kind: 'store',
    message: 'The disk that holds the data folder is full. What was already saved is intact.',
    nextStep: 'Free some space, then run the command again.',
  },
  STORE_DAMAGED: {
    kind: 'store',
    message: 'A database in the data folder is damaged. It was left as it is.',
    nextStep: 'Restore it from a backup, or move it aside to start with an empty one.',
    aboutFile: (name) => `${name} in the data folder is damaged. It was left as it is.`,
  },
  STORE_TOO_NEW: {
    kind: 'store',
    message: 'The database was written by a newer Porchlight. It was left as it is.',
    nextStep: 'Upgrade Porchlight, or point this one at other data.',
  },
  STATE_UNAVAILABLE: {
    kind: 'system',
    message: 'The shared PostgreSQL database cannot be reached, and nothing is fetched without it.',
    nextStep:
      'Try again shortly: service resumes by itself. If it lasts, check PORCHLIGHT_DATABASE_URL and the server.',
  },
  STATE_REFUSED: {
    kind: 'system',
    message: 'The certificate, the password or the name of the shared PostgreSQL database was refused.',
    nextStep: 'Correct PORCHLIGHT_DATABASE_URL or the server. Waiting will not help.',
    forVisitor: "Only the portal's operator can mend that.",
  },
} as const satisfies ErrorTable;
