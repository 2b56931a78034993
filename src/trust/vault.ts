import { hasCode, PorchlightError } from '../errors/error.js';
import type { Places } from '../settings/places.js';
import type { State } from '../store/state/state.js';
import { inheritFromGopherMcp } from './gopher-mcp-files.js';

/** Runs `work` on the state. It has no fallback: where pins cannot be kept, nothing is trusted. */
export type Vault = <Result>(work: (state: State) => Promise<Result>) => Promise<Result>;

export function openVault(state: State, places: Places): Vault {
  let inherited = false;
  return async (work) => {
    try {
      if (!inherited) await inheritFromGopherMcp(state, places);
      inherited = true;
      return await work(state);
    } catch (error) {
      if (!hasCode(error, 'STORE_UNAVAILABLE', 'STORE_BUSY', 'STORE_FULL', 'STORE_DAMAGED', 'STORE_TOO_NEW'))
        throw error;
      const { message, nextStep, location } = error;
      const explained = `Gemini needs its pins and identities, and cannot get at them. ${message}`;
      throw new PorchlightError('CERTIFICATE_STORE_UNAVAILABLE', explained, { nextStep, location, cause: error });
    }
  };
}
