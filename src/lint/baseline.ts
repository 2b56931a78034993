import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import { decodeText } from '../formats/charset.js';
import { writeWhole } from '../store/whole-file.js';
import { type FaultOccurrence, placeOf, placesOf } from './findings.js';
import type { Finding, FindingPlace, LintReport } from './report.js';
import { pathInSite } from './site-paths.js';

// A fault is known by its file and its words, and not by its line, so that it is still known when lines move.
const knownFault = z.object({
  path: z.string(),
  rule: z.string(),
  severity: z.string(),
  found: z.string(),
  count: z.number().int().positive(),
});
const baselineFile = z.object({ porchlight_baseline: z.literal(1), faults: z.array(knownFault) });

type KnownFault = z.infer<typeof knownFault>;
export type Baseline = readonly KnownFault[];

/** Throws FILE_ERROR. */
export async function readBaseline(file: string): Promise<Baseline> {
  const bytes = await readFile(file).catch((error: unknown) => Promise.reject(fileError(error, file)));
  try {
    return baselineFile.parse(JSON.parse(decodeText(bytes).text)).faults;
  } catch (cause) {
    throw new PorchlightError('FILE_ERROR', 'That file is not a lint baseline, or is damaged.', {
      nextStep: 'Check the path. To start afresh, remove the file and run with --write-baseline.',
      location: file,
      cause,
    });
  }
}

/** Records every place in a report, and says how many there are. It replaces no file but an older baseline. */
export async function writeBaseline(file: string, { target, findings }: LintReport): Promise<number> {
  const old = await readFile(file).catch(() => null);
  if (old?.length && !decodeText(old).text.includes('"porchlight_baseline"')) await readBaseline(file);
  const all = findings.flatMap((finding) => placesOf(finding).map((place) => faultAt(target, finding, place)));
  // One to a line and in order, so that a change to the file can be reviewed.
  const lines = [...tally(all).values()].map((fault) => `    ${JSON.stringify(fault)}`).sort();
  const text = `{\n  "porchlight_baseline": 1,\n  "faults": [\n${lines.join(',\n')}\n  ]\n}\n`;
  await writeWhole(file, (write) => write(Buffer.from(text)));
  return all.length;
}

/** Leaves the faults that are new. A known fault that a file now has once more is new. */
export function compareWithBaseline(
  baseline: Baseline,
  target: string,
  occurrences: readonly FaultOccurrence[],
): { fresh: FaultOccurrence[]; known: number; gone: number } {
  const left = tally(baseline);
  const fresh = occurrences.filter((each) => {
    const known = left.get(keyOf(faultAt(target, each, placeOf(each))));
    if (!known?.count) return true;
    known.count--;
    return false;
  });
  const gone = [...left.values()].reduce((sum, { count }) => sum + count, 0);
  return { fresh, known: occurrences.length - fresh.length, gone };
}

function faultAt(
  target: string,
  { rule, severity, message }: Pick<Finding, 'rule' | 'severity' | 'message'>,
  { url, evidence }: FindingPlace,
): KnownFault {
  return { path: pathInSite(target, url), rule, severity, found: evidence ?? message, count: 1 };
}

function tally(faults: Baseline): Map<string, KnownFault> {
  const byKey = new Map<string, KnownFault>();
  for (const fault of faults)
    byKey.set(keyOf(fault), { ...fault, count: fault.count + (byKey.get(keyOf(fault))?.count ?? 0) });
  return byKey;
}

function keyOf({ path, rule, severity, found }: KnownFault): string {
  return [path, rule, severity, found].join('\n');
}
