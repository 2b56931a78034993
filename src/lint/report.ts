import * as z from 'zod';
import { untrusted } from '../page/results/common.js';

const place = z.object({
  url: untrusted('a URL, or the path of a file'),
  line: z.number().nullable(),
  evidence: untrusted('what was found').optional(),
  replacement: untrusted('what to write instead').optional(),
  fixable: z.boolean().optional().describe('It has exactly one safe mend'),
});

const finding = z.object({
  rule: z.string(),
  severity: z.enum(['error', 'warning', 'advice']),
  ...place.shape,
  message: z.string(),
  fix: z.string(),
  cause: untrusted('the file, folder or mistake that its places have in common').optional(),
  count: z.number().describe('How many places have this one cause'),
  also: z.array(place).optional().describe('The other places'),
});

const robotAccess = z.object({
  robot: z.string(),
  access: z.enum(['everything', 'some', 'nothing']),
  barred: z.array(untrusted('a path')),
});

const omission = z.object({
  what: z.string(),
  why: z.string(),
  count: z.number().optional(),
  examples: z.array(untrusted('a URL or a file')).optional(),
});

export const lintReport = z.object({
  kind: z.literal('lint'),
  target: z.string(),
  pages: z.number().describe('How many were read'),
  incomplete: z.string().optional().describe('Why the run did not read all that it set out to'),
  inferred_base: untrusted('the address that a folder seems to be published at').optional(),
  baseline: z.object({ known: z.number(), gone: z.number() }).optional(),
  findings: z.array(finding),
  summary: z.object({ errors: z.number(), warnings: z.number(), advice: z.number() }),
  robots: z
    .array(robotAccess)
    .describe('What each kind of robot may do, once robots.txt is corrected. Empty if robots.txt could not be read'),
  corrected_robots_txt: untrusted('robots.txt with the fixes made').nullable(),
  certificate: z
    .object({ fingerprint: z.string(), key_fingerprint: z.string(), self_signed: z.boolean(), expires: z.string() })
    .nullable(),
  not_checked: z.array(omission),
});

export type LintReport = z.infer<typeof lintReport>;
export type Finding = z.infer<typeof finding>;
export type FindingPlace = z.infer<typeof place>;
export type Severity = Finding['severity'];
export type RobotAccess = z.infer<typeof robotAccess>;
export type Omission = z.infer<typeof omission>;
