import type { Command } from 'commander';
import { PorchlightError } from '../errors/error.js';
import { type Core, createCore } from '../gate/core.js';
import { withLibraryRules } from '../library/rules/watch-rules.js';
import { loadSettings } from '../settings/settings.js';
import { environmentWith } from './env-file.js';
import { createLog } from './log.js';
import { INTERRUPTED, stopSignal } from './stop-signal.js';
import { reportFailure } from './terminal/failure.js';
import { print, printJson } from './terminal/output.js';

export interface Invocation<Options> {
  readonly core: Core;
  readonly options: Options & { readonly json?: boolean };
  /** Aborts at Ctrl-C or SIGTERM. */
  readonly signal: AbortSignal;
  /** Prints the result as JSON under `--json`, and otherwise as `forPerson` words it. */
  report<Result>(result: Result, forPerson: (result: Result) => string): void;
}

/** Makes a commander action that reads the settings, builds the core, and turns errors into advice and an exit status. */
export function action<Options, Operands extends unknown[] = []>(
  run: (invocation: Invocation<Options>, ...operands: Operands) => Promise<void>,
): (this: Command) => Promise<void> {
  return async function (this: Command): Promise<void> {
    const options = { envFrom: this.optsWithGlobals().envFrom, ...this.opts() } as Invocation<Options>['options'] & {
      envFrom?: string;
    };
    const signal = stopSignal();
    const report: Invocation<Options>['report'] = (result, forPerson) =>
      options.json ? printJson(result) : print(forPerson(result));
    let core: Core | undefined;
    try {
      const settings = loadSettings(environmentWith(options.envFrom));
      const log = createLog(settings, 'text');
      core = withLibraryRules(createCore(settings, { log }));
      await run({ core, options, signal, report }, ...(this.processedArgs as Operands));
    } catch (error) {
      if (error instanceof PorchlightError) reportFailure(error, options.json);
      else if (signal.aborted) process.exitCode = INTERRUPTED;
      else throw error;
    } finally {
      await core?.close();
    }
  };
}
