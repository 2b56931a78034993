import { readFile } from 'node:fs/promises';
import { PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { decodeText } from '../../formats/charset.js';
import { counted } from '../../formats/quantities.js';
import { parseRobots, type RobotsGroup } from '../../formats/robots.js';
import { SURGE_LIMITS } from '../../serve/surge-guard.js';
import { type ReplayOptions, replayLogs } from '../../visitors/replay.js';
import type { VisitorSummary } from '../../visitors/report.js';
import type { Invocation } from '../command.js';
import { STANDARD_STREAM } from '../destination.js';
import { print, remark } from '../terminal/output.js';
import { describeVisitors, isOwnComputer, warningsAbout } from './terminal-report.js';

export interface VisitorsFlags extends Pick<ReplayOptions, 'limit' | 'botPaths' | 'exempt'> {
  readonly robots?: string;
  readonly offenders?: boolean;
}

export async function runVisitors(
  { core, options, signal, report }: Invocation<VisitorsFlags>,
  logs: readonly string[],
): Promise<void> {
  const robots = options.robots === undefined ? undefined : await readRobots(options.robots);
  const sources = (logs.length > 0 ? logs : [STANDARD_STREAM]).map((log) =>
    log === STANDARD_STREAM ? { name: 'standard input', stream: process.stdin } : log,
  );
  const result = await replayLogs(sources, { ...options, robots, signal, now: core.clock.now() });
  if (options.offenders) printOffenders(result.visitors);
  else report(result, () => describeVisitors(result, robots !== undefined));
  const warnings = warningsAbout(result).join('\n');
  if (warnings && (options.json || options.offenders)) remark(warnings);
  else if (warnings) print(`\n${warnings}`);
}

async function readRobots(file: string): Promise<RobotsGroup[]> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw fileError(cause, file);
  });
  const groups = parseRobots(decodeText(bytes).text);
  if (groups.length > 0) return groups;
  const nextStep = 'Name your robots.txt, or leave out --robots.';
  throw new PorchlightError('INVALID_REQUEST', 'The file has no robots.txt rules.', { nextStep, location: file });
}

/** The list may go to a firewall unread, so it leaves out those whom an owner would be sorry to block. */
function printOffenders(visitors: readonly VisitorSummary[]): void {
  const offenders = visitors.filter((visitor) => visitor.offences.length > 0 && !isOwnComputer(visitor));
  const listed = offenders.filter((visitor) => !isHastySubscriber(visitor));
  if (listed.length > 0) print(listed.map(({ address, range }) => range ?? address).join('\n'));
  const spared = offenders.length - listed.length;
  if (spared > 0) remark(`Left out: ${counted(spared, 'feed reader')} that would never get more than the first ban.`);
}

function isHastySubscriber({ kind, offences, longest_ban_seconds: seconds }: VisitorSummary): boolean {
  const isOnlyFast = offences.every((offence) => offence === 'too-fast');
  return kind === 'feed-reader' && isOnlyFast && seconds * 1000 <= SURGE_LIMITS.firstBanMs;
}
