import { existsSync } from 'node:fs';
import type { Core } from '../../gate/core.js';

/**
 * Has the library obey each robots.txt that this core reads for any purpose, so that a no counts from that moment.
 * Nothing is written for a site of which the library holds nothing, and none of the library is loaded until it exists.
 */
export function withLibraryRules(core: Core): Core {
  core.gate.onRobotsRead = async (file) => {
    if (existsSync(core.settings.places.libraryFile)) (await import('../change.js')).obeyRules(core, file);
  };
  return core;
}
