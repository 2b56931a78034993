import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { decodeText } from '../../formats/charset.js';
import { formatLinkList, formatOpml, parseFeedList } from '../../formats/feed-list.js';
import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { withDefaultScheme } from '../../formats/url.js';
import type { FollowedSite, FollowList } from '../../page/results/following.js';
import { addFollows, listFollows, removeFollows } from '../../reader/following/follow-list.js';
import type { Invocation } from '../command.js';
import { STANDARD_STREAM, writeChunks } from '../destination.js';
import { adviceFor } from '../terminal/failure.js';
import { print, remark } from '../terminal/output.js';
import { table } from '../terminal/table.js';

export interface FollowExportFlags {
  readonly format?: 'opml' | 'gemtext';
}

export const NOTHING_FOLLOWED = 'You follow no site yet. Start with: porchlight follow URL';

const WORDING: Readonly<Record<NonNullable<FollowedSite['status']>, string>> = {
  added: 'Following',
  already_followed: 'Already following',
  removed: 'No longer following',
  not_followed: 'You do not follow',
  refused: 'Cannot follow',
};

export async function runFollow(invocation: Invocation, urls: readonly string[]): Promise<void> {
  const result = await addFollows(invocation.core, urls.map(withDefaultScheme));
  reportChange(invocation, result);
  if (!invocation.options.json && result.sites.some(({ status }) => status === 'added'))
    remark('To see the newest posts, run: porchlight news');
}

export async function runUnfollow(invocation: Invocation, urls: readonly string[]): Promise<void> {
  reportChange(invocation, await removeFollows(invocation.core, urls.map(withDefaultScheme)));
}

export async function runList({ core, report }: Invocation): Promise<void> {
  report(await listFollows(core), ({ sites }) => {
    const rows = sites.map(({ url, feed, logs, last_read, failures }) => [
      url,
      `${last_read ? dayOf(last_read) : 'not yet'}${failures ? ` (${counted(failures, 'failed check')})` : ''}`,
      (logs ?? [feed ?? '']).map((log) => (log.startsWith(url) ? log.slice(url.length) || '(itself)' : log)).join(' '),
    ]);
    return table(['Site', 'Last read', 'Its logs'], rows) || NOTHING_FOLLOWED;
  });
}

export async function runImport({ core, report }: Invocation, file: string): Promise<void> {
  const bytes = await (file === STANDARD_STREAM ? buffer(process.stdin) : readFile(file)).catch((cause: unknown) => {
    throw fileError(cause, file);
  });
  const { urls, skipped } = parseFeedList(decodeText(bytes).text);
  const omissions = [
    skipped.otherProtocol > 0 &&
      `Skipped ${counted(skipped.otherProtocol, 'link')} with no gemini:// or gopher:// address.`,
    skipped.bookmark > 0 && `Skipped ${counted(skipped.bookmark, 'bookmark')} that you had not subscribed to.`,
    skipped.noUrl > 0 && `Skipped ${counted(skipped.noUrl, 'line')} in which no URL was found.`,
  ].filter(Boolean);
  if (urls.length === 0) {
    const message = ['The file has no subscription on Gemini or Gopher.', ...omissions].join(' ');
    const nextStep = `Name an OPML file, a list of links or URLs, Lagrange's bookmarks.ini, Amfora's subscriptions.json or Newsboat's urls.`;
    throw new PorchlightError('INVALID_REQUEST', message, { nextStep, location: file });
  }
  const result = {
    ...(await addFollows(core, urls)),
    skipped: skipped.otherProtocol + skipped.bookmark + skipped.noUrl,
  };
  report(result, ({ sites }) => {
    const count = (wanted: FollowedSite['status']): number => sites.filter(({ status }) => status === wanted).length;
    return [
      `Added ${counted(count('added'), 'site')}.`,
      count('already_followed') > 0 && `Already followed: ${count('already_followed')}.`,
      ...omissions,
      ...sites.filter(({ error }) => error).map(describe),
    ];
  });
}

export async function runExport(
  { core, options, signal }: Invocation<FollowExportFlags>,
  file = STANDARD_STREAM,
): Promise<void> {
  const { sites } = await listFollows(core);
  const { format = /\.(gmi|gemini)$/i.test(file) ? 'gemtext' : 'opml' } = options;
  await writeChunks(file, [Buffer.from(format === 'opml' ? formatOpml(sites) : formatLinkList(sites))], signal);
  if (file !== STANDARD_STREAM) print(`Wrote ${counted(sites.length, 'site')} to ${file}`);
}

function reportChange({ report }: Invocation, result: FollowList): void {
  report(result, ({ sites }) => sites.map(describe).join('\n'));
  if (result.sites.some(({ status }) => status === 'refused' || status === 'not_followed')) process.exitCode = 1;
}

function describe({ url, status = 'added', error }: FollowedSite): string {
  return `${WORDING[status]} ${url}${error ? `: ${error.message} ${adviceFor(error)}` : ''}`;
}
