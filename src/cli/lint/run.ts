import { hasCode, PorchlightError } from '../../errors/error.js';
import { counted } from '../../formats/quantities.js';
import { lintFolder } from '../../lint/lint-folder.js';
import type { LintOptions } from '../../lint/lint-run.js';
import { lintSite } from '../../lint/lint-site.js';
import { reportAsGemtext } from '../../lint/render-gemtext.js';
import type { LintReport } from '../../lint/report.js';
import type { Invocation } from '../action.js';
import { typedUrl } from '../arguments.js';
import { INTERRUPTED } from '../stop-signal.js';
import { remark } from '../terminal/output.js';
import { startProgress } from '../terminal/progress.js';
import { reportForTerminal } from './terminal-report.js';
import { isUrl } from './usage.js';

export interface LintFlags {
  readonly format: 'terminal' | 'json' | 'gemtext';
  readonly ignore: readonly string[];
  readonly maxWarnings?: number;
  readonly maxPages: number;
  readonly external?: boolean;
  readonly ownServer?: boolean;
  readonly base?: string;
}

export async function runLint(invocation: Invocation<LintFlags>, target: string): Promise<void> {
  const { format, maxWarnings = Infinity, maxPages } = invocation.options;
  const progress = startProgress();
  const onProgress: LintOptions['onProgress'] = (done, known, at) => {
    const total = Math.max(done, isUrl(target) ? Math.min(known, maxPages) : known);
    progress.update(`${done} of ${total}: ${at}`, done / total);
  };
  const report = await lint(invocation, target, onProgress).finally(progress.stop);
  invocation.report(report, format === 'gemtext' ? reportAsGemtext : reportForTerminal);
  const { errors, warnings } = report.summary;
  if (warnings > maxWarnings) remark(`${counted(warnings, 'warning')}, and --max-warnings allows ${maxWarnings}.`);
  if (invocation.signal.aborted) process.exitCode = INTERRUPTED;
  else if (errors > 0 || warnings > maxWarnings) process.exitCode = 1;
}

async function lint(
  { core, options, signal }: Invocation<LintFlags>,
  target: string,
  onProgress: LintOptions['onProgress'],
): Promise<LintReport> {
  const { ignore, maxPages, external, ownServer, base } = options;
  const common = { ignore, maxPages, signal, onProgress };
  if (isUrl(target)) return lintSite(core, typedUrl(target), { ...common, external, ownServer });
  try {
    return await lintFolder(target, {
      ...common,
      base: base ? typedUrl(base) : undefined,
      external: external ? core : undefined,
    });
  } catch (error) {
    if (!hasCode(error, 'FILE_ERROR') || error.nextStep !== 'Check the path.') throw error;
    const nextStep = 'Check the path. For a live site, start the URL with gemini:// or gopher://.';
    throw new PorchlightError(error.code, error.message, { nextStep, location: error.location });
  }
}
