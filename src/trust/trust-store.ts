import { hasKind, PorchlightError } from '../errors/error.js';
import type { Places } from '../settings/places.js';
import type { State } from '../store/state/state.js';
import { inheritFromGopherMcp } from './gopher-mcp-files.js';

/** Runs `work` on the state. It has no fallback: where pins cannot be kept, nothing is trusted. */
export type TrustStore = <Result>(work: (state: State) => Promise<Result>) => Promise<Result>;

export function openTrustStore(state: State, places: Places): TrustStore {
  let inherited = false;
  return async (work) => {
    try {
      if (!inherited) await inheritFromGopherMcp(state, places);
      inherited = true;
      return await work(state);
    } catch (error) {
      if (!hasKind(error, 'store', 'locked')) throw error;
      const { message, nextStep, location } = error;
      const explained = `Gemini needs its pins and identities, and cannot get at them. ${message}`;
      throw new PorchlightError('CERTIFICATE_STORE_UNAVAILABLE', explained, { nextStep, location, cause: error });
    }
  };
}
