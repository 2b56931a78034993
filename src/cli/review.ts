import { PorchlightError } from '../errors/error.js';
import { cleanLine } from '../formats/clean-text.js';
import { counted } from '../formats/quantities.js';
import { formatTime } from '../formats/time.js';
import type { Core } from '../gate/core.js';
import type { JobResult } from '../portal/jobs/job.js';
import type { ReviewQueue, Submission } from '../portal/jobs/review.js';
import { typedUrl } from './arguments.js';
import type { Command, Invocation } from './command.js';
import { withProgress } from './terminal/progress.js';
import { table } from './terminal/table.js';

interface Decision {
  readonly url: string;
  readonly state: 'done' | 'failed' | 'declined';
  /** What the owner is told. */
  readonly result: readonly string[];
}

const CHOICES = {
  approve: 'take submissions in now, within the quotas',
  decline: 'turn submissions down, and fetch nothing',
} as const;

export function addReviewCommands(program: Command): void {
  const review = program
    .command('review')
    .description('approve or decline what was submitted to `portal --review`')
    .examples('review', 'review approve gemini://example.org/');

  review
    .command('list', { isDefault: true })
    .description('list the submissions that are waiting, oldest first')
    .examples('review list')
    .reports(list);

  for (const [choice, description] of Object.entries(CHOICES)) {
    const command = review
      .command(choice)
      .description(description)
      .argument('[url...]', 'as `porchlight review` lists them')
      .option('--all', `${choice} all that are waiting`)
      .examples(`review ${choice} gemini://example.org/`, `review ${choice} --all`)
      .reports<{ all?: boolean }, [string[]]>(async (invocation, urls) => {
        if ((urls.length === 0) === !invocation.options.all) command.error('error: name a URL, or give --all');
        await decide(invocation, urls, choice === 'approve');
      });
  }
}

async function list({ core, report }: Invocation): Promise<void> {
  const waiting = await (await queueOf(core)).waiting();
  const submissions = waiting.map(({ url, submittedAt }) => ({ url, submitted_at: formatTime(submittedAt) }));
  report({ submissions }, () => {
    if (submissions.length === 0) return noneWaiting(core);
    const rows = submissions.map(({ url, submitted_at }) => [submitted_at, url]);
    return `${table(['Submitted', 'URL'], rows)}\nDecide with \`porchlight review approve URL\` or \`porchlight review decline URL\`.`;
  });
}

async function decide({ core, signal, report }: Invocation, urls: string[], isApproved: boolean): Promise<void> {
  const { submitApproved } = await import('../portal/jobs/work.js');
  const queue = await queueOf(core);
  const chosen = choose(await queue.waiting(), urls);
  const decisions: Decision[] = [];
  await withProgress(async (progress) => {
    for (const submission of chosen) {
      const { url } = submission;
      progress.update(
        `${decisions.length} of ${counted(chosen.length, 'submission')} done`,
        decisions.length / chosen.length,
      );
      const result = isApproved ? await submitApproved(core, url, signal) : null;
      await queue.decide(submission, result);
      decisions.push(result ? decisionOn(url, result) : { url, state: 'declined', result: [] });
    }
  });
  const describe = ({ url, state, result }: Decision): string => [`${url}: ${state}`, ...result].join('\n  ');
  report({ decisions }, () => decisions.map(describe).join('\n') || noneWaiting(core));
  if (decisions.some(({ state }) => state === 'failed')) process.exitCode = 1;
}

/** With no URL, all of them. */
function choose(waiting: Submission[], urls: string[]): Submission[] {
  const named = [...new Set(urls.map((url) => typedUrl(url).href))].map((href) => {
    const submission = waiting.find(({ url }) => url === href);
    if (submission) return submission;
    throw new PorchlightError('INVALID_REQUEST', `No submission of ${href} is waiting. Nothing was decided.`, {
      nextStep: 'See the list with `porchlight review`, and give the URL as it stands there.',
    });
  });
  return urls.length > 0 ? named : waiting;
}

function decisionOn(url: string, { hasFailed, blocks }: JobResult): Decision {
  const lines = blocks.flatMap((block) => {
    if (block.kind === 'list') return block.items.map((item) => `* ${item}`);
    if (block.kind === 'preformatted') return block.lines;
    return 'text' in block ? block.text : [];
  });
  return { url, state: hasFailed ? 'failed' : 'done', result: lines.map((line) => cleanLine(line)) };
}

/** A service often has a data folder of its own, so the folder is named. */
function noneWaiting({ settings }: Core): string {
  const where = `the data folder ${cleanLine(settings.places.dataDir)}`;
  return `No submission is waiting in ${where}. If your portal uses another, set PORCHLIGHT_DATA_DIR.`;
}

async function queueOf(core: Core): Promise<ReviewQueue> {
  const { ReviewQueue } = await import('../portal/jobs/review.js');
  return new ReviewQueue(core);
}
