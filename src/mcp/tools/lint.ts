import * as z from 'zod';
import { parseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { lintReport } from '../../lint/report.js';
import { errorResult } from '../../page/results/error.js';
import { defineTool, READS_THE_NETWORK, type Tool } from '../tool.js';

export function lintTools(core: Core): Tool[] {
  return [
    defineTool({
      name: 'capsule_check',
      title: 'Check a page for faults',
      description:
        "Lint one Gemini or Gopher page, with its site's robots.txt and security.txt. Gives faults and fixes.",
      input: z.object({ url: z.string() }),
      output: z.discriminatedUnion('kind', [lintReport, errorResult]),
      annotations: READS_THE_NETWORK,
      async run({ url }, { signal }) {
        const [{ checkPage }, { abridged }] = await Promise.all([
          import('../../lint/check-page.js'),
          import('../../lint/abridged.js'),
        ]);
        return abridged(await checkPage(core, parseUrl(url), { roles: ['reader'], signal }));
      },
    }),
  ];
}
