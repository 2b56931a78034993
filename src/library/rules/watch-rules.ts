import { existsSync } from 'node:fs';
import type { Core } from '../../gate/core.js';

/**
 * Has the library obey each robots.txt that this core reads for any purpose, so that a no counts from that moment.
 * Nothing is written for a site of which the library holds nothing, and none of the library is loaded until it exists.
 */
export function withLibraryRules(core: Core): Core {
  const door = async () => (existsSync(core.settings.places.libraryFile) ? import('../change.js') : null);
  core.gate.onRobotsRead = async (file) => (await door())?.obeyRules(core, file);
  core.pins.onPinned = async (endpoint, fingerprint) => (await door())?.obeyAcceptedRules(core, endpoint, fingerprint);
  return core;
}
