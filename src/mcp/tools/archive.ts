import type { Core } from '../../gate/core.js';
import type { Tool } from '../tool.js';

export function archiveTools(_core: Core): Tool[] {
  return [];
}

/** A sentence for `next_step` when a site is down and the archive has a copy that a model may read. */
export async function copyAdvice(_core: Core, _url: string): Promise<string | null> {
  return null;
}
