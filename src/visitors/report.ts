// What `porchlight visitors` finds, as `--json` prints it.
import type { LogFormat } from '../formats/access-log.js';
import type { UnreadLines } from './read-logs.js';
import type { VisitorKind, VisitorOffence } from './visitor.js';

export interface VisitorSummary {
  readonly address: string;
  /** The IPv6 /64, if the visitor used more than one address of it. */
  readonly range?: string;
  readonly kind: VisitorKind;
  readonly offences: readonly VisitorOffence[];
  readonly requests: number;
  /** How many different pages it asked for. */
  readonly pages: number;
  readonly pages_is_estimate: boolean;
  readonly walks_site: boolean;
  readonly read_robots: boolean;
  readonly barred_requests: number;
  readonly barred_after_reading_robots: number;
  /** 0 if the guard would not have banned it, or if the log has no times. */
  readonly longest_ban_seconds: number;
  readonly refused: number;
  readonly first_seen: string | null;
  readonly last_seen: string | null;
}

export interface Share {
  requests: number;
  addresses: number;
}

export interface NetworkSummary extends Share {
  /** An IPv4 /24 or an IPv6 /48. */
  readonly network: string;
}

export interface PageSummary {
  /** Percent-encoded, and without its query, which may hold what a visitor typed. */
  readonly url: string;
  requests: number;
}

export interface DaySummary {
  /** In UTC. */
  readonly day: string;
  requests: number;
  refused: number;
}

export interface VisitorReport {
  readonly formats: readonly LogFormat[];
  readonly requests: number;
  /** How many the guard would have refused. */
  readonly refused: number;
  readonly without_address: number;
  readonly without_time: number;
  readonly unread_lines: UnreadLines;
  /** There were too many addresses to hold, so the quietest are missing from `visitors`, and counts may be short. */
  readonly truncated: boolean;
  readonly kinds: Readonly<Record<VisitorKind, Share>>;
  /** The busiest first, as are the networks and the pages. */
  readonly visitors: readonly VisitorSummary[];
  readonly networks: readonly NetworkSummary[];
  readonly pages: readonly PageSummary[];
  readonly days: readonly DaySummary[];
}
