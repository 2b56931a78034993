import type { ErrorTable } from './entry.js';

export const SEARCH_ERRORS = {
  INVALID_INDEX: {
    kind: 'request',
    message: 'The file is not a whole self-index. Nothing was changed.',
    nextStep: 'Build it with `porchlight index`, publish it, and submit it again.',
  },
  INDEX_TOO_LARGE: {
    kind: 'operator',
    message: 'The self-index is larger than Porchlight reads. Nothing was changed.',
    nextStep: 'Split it into one index for each folder, and submit each.',
  },
  QUOTA_EXCEEDED: {
    kind: 'operator',
    message: 'The self-index does not fit in the room that this library gives to submissions. Nothing was changed.',
    nextStep: 'Submit a smaller index, or ask the operator for more room.',
  },
  FORGOTTEN: {
    kind: 'operator',
    message: 'The library was told to forget that URL, and does not add it again.',
    nextStep:
      'The operator can see why with `porchlight forget --list`, and lift it with `porchlight forget --undo URL`.',
    forVisitor: "Only the portal's operator can undo that. The About page says how to ask.",
  },
  NOT_CONFIRMED: {
    kind: 'request',
    message: 'Nothing was deleted.',
    nextStep: 'To delete it without being asked, run the command again with --yes.',
  },
  NOT_FORGOTTEN: {
    kind: 'request',
    message: 'That URL is not on the list of what was forgotten.',
    nextStep: 'See the list with `porchlight forget --list`, and give the URL as it stands there.',
  },
} as const satisfies ErrorTable;
