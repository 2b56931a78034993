import { existsSync } from 'node:fs';
import { PorchlightError } from '../../errors/error.js';
import type { Core } from '../../gate/core.js';

/**
 * Has the library obey each robots.txt that this core reads for any purpose, so that a no counts from that moment.
 * Nothing is written for a site of which the library holds nothing, and none of the library is loaded until it exists.
 */
export function withLibraryRules(core: Core): Core {
  core.gate.onRobotsRead = async (file) => {
    if (!existsSync(core.settings.places.libraryFile)) return;
    const { obeyRules } = await import('./unsaved-rules.js');
    try {
      obeyRules(core, file);
    } catch (error) {
      // Trouble with the library is no reason to refuse a live page.
      if (!(error instanceof PorchlightError)) throw error;
      core.log('WARNING', `A robots.txt is not yet saved in the library. ${error.message} ${error.nextStep}`);
    }
  };
  return core;
}
