import type { Core } from '../../gate/core.js';
import type { Tool } from '../tool.js';

export function lintTools(_core: Core): Tool[] {
  return [];
}
