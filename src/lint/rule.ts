import type { LintDocument, Mend } from './document.js';
import type { Severity } from './report.js';
import type { Site } from './site.js';

/** A URL or a file, and a line of it. */
export interface Place {
  readonly at: string;
  readonly line?: number | null;
}

/** What a rule has to say about one kind of fault. It never quotes the site. */
export interface Fault {
  readonly severity: Severity;
  readonly message: string;
  readonly fix: string;
}

/** A change that goes into the corrected robots.txt. `rewrite` asks only that the same rules be saved afresh. */
export type RobotsEdit = { readonly line: number; readonly text: string | null } | { readonly bar: string } | 'rewrite';

export interface FindingDetails {
  /** The site's own words. */
  readonly evidence?: string;
  readonly replacement?: string;
  /** Places with the same fault are shown as one finding, unless this tells their causes apart. */
  readonly cause?: string;
  /** The cause is a file or a pattern that the owner should see. */
  readonly showsCause?: boolean;
  /** What other rules find because of this fault. It is left out, and this finding is as grave as it was. */
  readonly explains?: readonly (Place & { readonly rule: string })[];
  readonly edit?: RobotsEdit;
  /** Only where the line has exactly one safe mend. */
  readonly mend?: Mend;
}

export type Report = (fault: Fault, place: Place, details?: FindingDetails) => void;

/** A rule makes no request and reads no file: it judges what was gathered. */
export interface Rule {
  readonly name: string;
  /** Sees each page or file once, while its bytes are at hand. */
  document?(document: LintDocument, site: Site, report: Report): void;
  /** Sees the whole, at the end. */
  site?(site: Site, report: Report): void;
}

const faultOf =
  (severity: Severity) =>
  (message: string, fix: string): Fault => ({ severity, message, fix });

export const error = faultOf('error');
export const warning = faultOf('warning');
export const advice = faultOf('advice');
