import { PorchlightError } from '../errors/error.js';
import { type Core, createCore } from '../gate/core.js';
import { withLibraryRules } from '../library/rules/watch-rules.js';
import type { Environment } from '../settings/places.js';
import { loadSettings } from '../settings/settings.js';
import { createLog } from './log.js';
import { stopSignal } from './stop-signal.js';
import { reportFailure } from './terminal/failure.js';

/** Runs an MCP server as the whole of this process. */
export async function runMcpProcess(
  env: () => Environment,
  serve: (core: Core, stop: AbortSignal) => Promise<void>,
): Promise<void> {
  // A dependency's notice to programmers, such as pg's about .pgpass, would break the log's JSON lines.
  Reflect.set(process, 'noDeprecation', true);
  try {
    const settings = loadSettings(env());
    const log = createLog(settings, settings.general.structuredLogging ? 'json' : 'text');
    const core = withLibraryRules(createCore(settings, { log }));
    await serve(core, stopSignal()).finally(() => core.close());
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    reportFailure(error);
  }
}
