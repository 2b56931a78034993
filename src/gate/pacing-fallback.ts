import { hasKind } from '../errors/error.js';
import type { Log } from '../errors/log.js';
import { IN_MEMORY } from '../store/sqlite.js';
import type { Pacing } from '../store/state/pacing-store.js';
import { sqliteState } from '../store/state/state.js';

/** Paces from this process's memory while the state file is unusable, so that Gopher goes on working. */
export function withMemoryFallback(shared: Pacing, now: () => number, log: Log): Pacing {
  let memory: Pacing | undefined;
  const either = async <Result>(work: (store: Pacing) => Promise<Result>): Promise<Result> => {
    try {
      return await work(shared);
    } catch (error) {
      if (!hasKind(error, 'store')) throw error;
      const { message, nextStep, location } = error;
      if (!memory) log('WARNING', `Pacing is kept in this process only. ${message} ${nextStep}`, { file: location });
      memory ??= sqliteState(IN_MEMORY, now).pacing;
      return work(memory);
    }
  };
  return {
    bookLanes: (lanes, decide) => either((store) => store.bookLanes(lanes, decide)),
    holdOn: async (names) => {
      const [kept, remembered] = [await either((store) => store.holdOn(names)), await memory?.holdOn(names)];
      return remembered && remembered.leftMs > kept.leftMs ? remembered : kept;
    },
    placeHold: (host, names, lengthMs) => either((store) => store.placeHold(host, names, lengthMs)),
    forgiveStrikes: (names) => either((store) => store.forgiveStrikes(names)),
  };
}
