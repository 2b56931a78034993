import type { Core } from '../../gate/core.js';
import type { Tool } from '../tool.js';

export function searchTools(_core: Core): Tool[] {
  return [];
}
