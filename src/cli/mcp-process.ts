import { PorchlightError } from '../errors/error.js';
import { type Core, createCore } from '../gate/core.js';
import { withLibraryRules } from '../library/rules/watch-rules.js';
import type { Environment } from '../settings/places.js';
import { loadSettings } from '../settings/settings.js';
import { createLog, warnOfUnusedProxy } from './log.js';
import { stopSignal } from './stop-signal.js';
import { reportFailure } from './terminal/failure.js';

/** Runs an MCP server as the whole of this process. */
export async function runMcpProcess(
  env: () => Environment,
  serve: (core: Core, stop: AbortSignal) => Promise<void>,
): Promise<void> {
  try {
    const variables = env();
    const settings = loadSettings(variables);
    const core = withLibraryRules(
      createCore(settings, {
        log: createLog(settings, settings.general.structuredLogging ? 'json' : 'text'),
      }),
    );
    warnOfUnusedProxy(variables, core.log);
    await serve(core, stopSignal()).finally(() => core.close());
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    reportFailure(error);
  }
}
