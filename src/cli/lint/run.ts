import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { hasCode, PorchlightError } from '../../errors/error.js';
import { counted } from '../../formats/quantities.js';
import { schemeOf } from '../../formats/resolve-link.js';
import { tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { readBaseline, writeBaseline } from '../../lint/baseline.js';
import { type Fix, fixFolder } from '../../lint/fix.js';
import { lintFolder } from '../../lint/lint-folder.js';
import { type LintOptions, RULES } from '../../lint/lint-run.js';
import { lintSite } from '../../lint/lint-site.js';
import type { LintReport } from '../../lint/report.js';
import { heading } from '../../portal/document.js';
import { lintBlocks } from '../../portal/pages/lint-report.js';
import { renderGemtext } from '../../portal/render/gemtext.js';
import { typedUrl } from '../arguments.js';
import type { Invocation } from '../command.js';
import { INTERRUPTED } from '../stop-signal.js';
import { remark } from '../terminal/output.js';
import { startProgress } from '../terminal/progress.js';
import { fixesInWords, reportForTerminal } from './terminal-report.js';

export interface LintFlags {
  readonly format: 'terminal' | 'json' | 'gemtext';
  readonly ignore: readonly string[];
  readonly ignorePath?: readonly string[];
  readonly baseline?: string;
  readonly writeBaseline?: string;
  readonly fix?: boolean;
  readonly dryRun?: boolean;
  readonly maxWarnings?: number;
  readonly maxPages: number;
  readonly external?: boolean;
  readonly ownServer?: boolean;
  readonly base?: string;
}

export async function runLint(invocation: Invocation<LintFlags>, target: string): Promise<void> {
  const { options, signal } = invocation;
  const { format, maxWarnings = Infinity, maxPages, dryRun = false } = options;
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline);
  const progress = startProgress();
  const onProgress: LintOptions['onProgress'] = (done, known, at) => {
    const total = Math.max(done, isUrl(target) ? Math.min(known, maxPages) : known);
    progress.update(`${done} of ${total}: ${at}`, done / total);
  };
  const { report, fixes } = await lint(invocation, target, { baseline, onProgress }).finally(progress.stop);
  // A run that was interrupted would drop the faults that it had not come to.
  const file = signal.aborted ? undefined : options.writeBaseline;
  const recorded = file === undefined ? null : await writeBaseline(file, report);

  invocation.report({ ...report, ...(fixes && { fixes, dry_run: dryRun }) }, () =>
    format === 'gemtext' ? reportAsGemtext(report) : reportForTerminal(report, fixes && { fixes, dryRun }),
  );
  if (fixes && format === 'gemtext') remark(fixesInWords({ fixes, dryRun }));
  const { errors, warnings } = report.summary;
  if (signal.aborted) process.exitCode = INTERRUPTED;
  else if (recorded !== null)
    remark(`Recorded ${counted(recorded, 'fault')}. To see only new ones, add --baseline ${file}`);
  else if (errors > 0 || warnings > maxWarnings) {
    if (warnings > maxWarnings) remark(`${counted(warnings, 'warning')}, and --max-warnings allows ${maxWarnings}.`);
    process.exitCode = 1;
  }
}

export function reportAsGemtext(report: LintReport): string {
  return renderGemtext([heading(`Lint report for ${report.target}`, 1), ...lintBlocks(report)]);
}

async function lint(
  { core, options, signal }: Invocation<LintFlags>,
  target: string,
  given: Pick<LintOptions, 'baseline' | 'onProgress'>,
): Promise<{ report: LintReport; fixes?: Fix[] }> {
  const { ignore, ignorePath, maxPages, external, ownServer, base, fix, dryRun } = options;
  const common = { ...given, ignore, ignorePaths: ignorePath, maxPages, signal };
  if (isUrl(target)) return { report: await lintSite(core, typedUrl(target), { ...common, external, ownServer }) };
  const forFolder = { ...common, base: base ? typedUrl(base) : undefined, external: external ? core : undefined };
  try {
    return fix ? await fixFolder(target, { ...forFolder, dryRun }) : { report: await lintFolder(target, forFolder) };
  } catch (error) {
    if (!hasCode(error, 'FILE_ERROR') || existsSync(target)) throw error;
    const nextStep = 'Check the path. For a live site, start the URL with gemini:// or gopher://.';
    throw new PorchlightError(error.code, error.message, { nextStep, location: error.location });
  }
}

/** A bare name is a folder, since a slip in a folder's name must not become a request to some host. */
function isUrl(target: string): boolean {
  return !existsSync(target) && target.includes('://') && schemeOf(target.trim().replace(/^</, '')) !== null;
}

/** Settles the flags that stand for others, and ends the command if some do not go together. */
export function checkUsage(command: Command): void {
  const { ignore = [], format, json, base, ownServer, fix, dryRun } = command.opts();
  const ignored = (ignore as string[]).flatMap((list) => list.split(',')).map((name) => name.trim());
  const names = RULES.map(({ name }) => name);
  const unknown = ignored.find((name) => !names.includes(name));
  const isLive = isUrl(command.args[0] ?? '');
  if (unknown !== undefined) command.error(`error: there is no rule "${unknown}". The rules are: ${names.join(', ')}.`);
  if (json && format === 'gemtext') command.error('error: --json and --format gemtext do not go together.');
  if (base && isLive) command.error('error: --base is for a folder. A live site has its own URL.');
  if (base && !tryParseUrl(withDefaultScheme(base))) command.error('error: --base takes a gemini:// or gopher:// URL.');
  if (ownServer && !isLive) command.error('error: --own-server needs a live URL. A folder has no server.');
  if (fix && isLive)
    command.error('error: --fix needs a folder. The files of a live site cannot be changed from here.');
  if (dryRun && !fix) command.error('error: --dry-run shows what --fix would change. Give both.');
  if (dryRun && command.opts().writeBaseline)
    command.error('error: --dry-run writes nothing, so it does not go with --write-baseline.');
  command.setOptionValue('ignore', ignored).setOptionValue('json', json || format === 'json');
}
