import { isDeepStrictEqual } from 'node:util';
import { Command as BaseCommand, type Option } from 'commander';
import { PorchlightError } from '../errors/error.js';
import { type Core, createCore } from '../gate/core.js';
import { withLibraryRules } from '../library/rules/watch-rules.js';
import { loadSettings } from '../settings/settings.js';
import { environmentWith } from './env-file.js';
import { createLog } from './log.js';
import { INTERRUPTED, stopSignal } from './stop-signal.js';
import { reportFailure } from './terminal/failure.js';
import { print, printJson } from './terminal/output.js';

/** A line of a report. One that does not apply is false, null or empty, and is left out. */
export type Line = string | false | 0 | null | undefined;

export interface Invocation<Options = object> {
  readonly core: Core;
  readonly options: Options & { readonly json?: boolean };
  /** Aborts at Ctrl-C or SIGTERM. */
  readonly signal: AbortSignal;
  /** Prints the result as JSON under `--json`, and otherwise as `forPerson` words it. */
  report<Result>(result: Result, forPerson: (result: Result) => string | readonly Line[]): void;
}

type Run<Options, Operands extends unknown[]> = (call: Invocation<Options>, ...operands: Operands) => Promise<void>;

/** Commander's command, with what all of ours have in common. */
export class Command extends BaseCommand {
  declare readonly commands: readonly Command[];

  override createCommand(name?: string): Command {
    return new Command(name);
  }

  /** Commander would let a second value replace the first without a word. An option that gathers a list may be repeated. */
  override addOption(option: Option): this {
    super.addOption(option);
    let first: unknown;
    return this.on(`option:${option.name()}`, (text?: string | null) => {
      const value: unknown = this.getOptionValue(option.attributeName());
      if (typeof text !== 'string' || Array.isArray(value)) return;
      first ??= value;
      if (!isDeepStrictEqual(value, first)) this.error(`error: ${option.long} was given twice, and takes one value`);
    });
  }

  /** Closes the help with these command lines. */
  examples(...commandLines: string[]): this {
    const lines = commandLines.map((line) => `  porchlight ${line}`);
    return this.addHelpText('after', `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.join('\n')}`);
  }

  /** As `runs`, for a command with a result. It gets `--json`, unless it has declared that in its own words. */
  reports<Options = object, Operands extends unknown[] = []>(run: Run<Options, Operands>): this {
    if (!this.options.some(({ long }) => long === '--json')) this.option('--json', 'print JSON');
    return this.runs(run);
  }

  /** Sets an action that reads the settings, builds the core, and turns errors into advice and an exit status. */
  runs<Options = object, Operands extends unknown[] = []>(run: Run<Options, Operands>): this {
    return this.action(async () => {
      const { envFrom } = this.optsWithGlobals();
      const options = { envFrom, ...this.opts() } as Options & { json?: boolean; envFrom?: string };
      const signal = stopSignal();
      const report: Invocation['report'] = (result, forPerson) =>
        options.json ? printJson(result) : print([forPerson(result)].flat().filter(Boolean).join('\n'));
      let core: Core | undefined;
      try {
        const settings = loadSettings(environmentWith(options.envFrom));
        core = withLibraryRules(createCore(settings, { log: createLog(settings, 'text') }));
        await run({ core, options, signal, report }, ...(this.processedArgs as Operands));
      } catch (error) {
        if (error instanceof PorchlightError) reportFailure(error, options.json);
        else if (signal.aborted) process.exitCode = INTERRUPTED;
        else throw error;
      } finally {
        await core?.close();
      }
    });
  }
}
