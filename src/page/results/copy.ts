import * as z from 'zod';
import {
  geminiBinaryResult,
  geminiTextResult,
  gemtextResult,
  gopherBinaryResult,
  gopherTextResult,
  menuResult,
} from './content.js';
import { errorResult } from './error.js';

const copyField = {
  copy: z.object({
    note: z.string(),
    portal: z.string().optional().describe('The portal that gave it, if the local library did not'),
    captured_at: z.string(),
    last_seen_at: z.string().describe('When the page was last found the same'),
    missing_since: z.string().optional().describe('The page has been missing or moved since then'),
    imported: z.boolean().describe('It came from a WARC file, not from the site'),
  }),
};

/** A page from the archive: the reader's own shapes, marked as a copy. */
export const copyResult = z.union([
  gemtextResult.extend(copyField),
  geminiTextResult.extend(copyField),
  geminiBinaryResult.extend(copyField),
  menuResult.extend(copyField),
  gopherTextResult.extend(copyField),
  gopherBinaryResult.extend(copyField),
  errorResult,
]);
export type CopyResult = Exclude<z.infer<typeof copyResult>, { kind: 'error' }>;
