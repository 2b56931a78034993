import * as z from 'zod';
import { dayOf } from '../../formats/time.js';
import type { Core } from '../../gate/core.js';
import { copyResult } from '../../page/results/copy.js';
import { VIEWS } from '../../settings/table.js';
import { libraryExists } from '../../store/library/database.js';
import { defineTool, READS_LOCAL_DATA, type Tool } from '../tool.js';

export function archiveTools(core: Core): Tool[] {
  if (!libraryExists(core.settings.places)) return [];
  return [
    defineTool({
      name: 'archive_fetch',
      title: 'Read an archived copy',
      description:
        "Read the local library's copy of a gemini:// or gopher:// page, when the site is down or for an older version. Not the live page: say so, with its date. Other arguments as gemini_fetch.",
      input: z.object({
        url: z.string(),
        at: z.string().nullish().describe('ISO date or time; default latest'),
        view: z.enum(VIEWS).nullish(),
        find: z.string().nullish(),
        offset: z.int().min(0).optional(),
        max_chars: z.int().min(1).nullish(),
        charset: z.string().nullish(),
      }),
      output: copyResult,
      annotations: READS_LOCAL_DATA,
      run: async (args) => (await import('../../library/archive/for-model.js')).copyForModel(core, args),
    }),
  ];
}

/** A sentence for `next_step` when a site is down and the archive has a copy that a model may read. */
export async function copyAdvice(core: Core, url: string): Promise<string | null> {
  if (!libraryExists(core.settings.places)) return null;
  const { copyDateForModel } = await import('../../library/archive/for-model.js');
  const seenAt = copyDateForModel(core, url);
  return seenAt && `The archive has a copy from ${dayOf(seenAt)}: read it with archive_fetch.`;
}
