import { fieldsOn, parseRobots, robotsLines } from '../../formats/robots.js';
import type { SiteUrl } from '../../formats/url.js';
import { liftedByWelcome, OWN_AGENT, welcomesPorchlight } from '../../gate/consent.js';
import type { RobotsFile } from '../../gate/visit.js';

/** An owner who bars `*` to leave may have forgotten that the same file invites Porchlight by name. */
export interface Invitation {
  /** Of the robots.txt. */
  readonly url: string;
  /** The User-agent line that names Porchlight. */
  readonly line: number;
  /** The rule for `*` that it lifts. */
  readonly barring_line: number;
}

/** The invitations that alone keep one of these pages in search or the archive. */
export function invitationsDespiteNo(files: readonly RobotsFile[], held: readonly SiteUrl[]): Invitation[] {
  return files.flatMap((file) => invitationIn(file, held) ?? []);
}

function invitationIn(file: RobotsFile, held: readonly SiteUrl[]): Invitation | null {
  if (!welcomesPorchlight(file)) return null;
  for (const url of held) {
    const refusal = liftedByWelcome(file, url);
    if (refusal) return { url: file.url.href, line: invitingLineOf(file), barring_line: refusal.line };
  }
  return null;
}

function invitingLineOf({ text }: RobotsFile): number {
  const namesPorchlight = (value: string): boolean =>
    parseRobots(`User-agent: ${value}`).some(({ agents }) => agents.includes(OWN_AGENT));
  const lines = robotsLines(text).flatMap(fieldsOn);
  return lines.find(({ field, value }) => field === 'user-agent' && namesPorchlight(value))?.number ?? 1;
}
