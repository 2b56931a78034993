import { cleanLine, shorten } from '../formats/clean-text.js';
import type { SiteUrl } from '../formats/url.js';
import { crawlDelayOf, ROLES, type Role, refusalOf } from '../gate/consent.js';
import type { Gate } from '../gate/gate.js';
import type { RobotsFile } from '../gate/visit.js';
import { publicUrl } from './request-info.js';

export interface RolePermission {
  readonly role: Role;
  readonly allowed: boolean;
  /** The line that says no. `agent` and `disallow` are the owner's words. */
  readonly rule: { file: string; line: number; agent: string | null; disallow: string } | null;
  readonly crawl_delay_seconds: number | null;
}

export interface RobotsReport {
  readonly url: string;
  readonly files: readonly { url: string; has_rules: boolean }[];
  readonly roles: readonly RolePermission[];
}

/** What each role may do at a URL. Only robots.txt is asked for. */
export async function permissionsAt(gate: Gate, url: SiteUrl, signal?: AbortSignal): Promise<RobotsReport> {
  const visit = gate.begin(url, { roles: [], signal });
  let files: RobotsFile[] = [];
  // A user's own file is read only for a role that the site's file lets through.
  for (const role of ROLES) if (files.length < 2) files = await gate.robotsFor(url, { ...visit, roles: [role] });
  const shown = (text: string): string => shorten(cleanLine(text), 200);
  const roles = ROLES.map((role): RolePermission => {
    const refusal = refusalOf(files, url, [role]);
    const file = files.find(({ folder }) => folder === refusal?.folder)?.url.href ?? '';
    const rule = refusal && {
      file,
      line: refusal.line,
      agent: refusal.agent && shown(refusal.agent),
      disallow: shown(refusal.path),
    };
    const delay = Math.max(...files.map((each) => crawlDelayOf(each, url.scheme, [role])));
    return { role, allowed: refusal === null, rule, crawl_delay_seconds: delay || null };
  });
  return {
    url: publicUrl(url),
    files: files.map((file) => ({ url: file.url.href, has_rules: file.groups.length > 0 })),
    roles,
  };
}
