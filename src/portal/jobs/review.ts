import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError, systemCode } from '../../errors/system.js';
import { sha256 } from '../../formats/digest.js';
import { DAY_MS } from '../../formats/time.js';
import { parseUrl, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { writeWhole } from '../../store/whole-file.js';
import type { JobResult } from './job.js';

/** All that is stored. Nothing in it tells who asked. */
export interface Submission {
  readonly url: string;
  readonly submittedAt: number;
  /** `result` is null where the operator said no. */
  readonly decision?: { readonly at: number; readonly result: JobResult | null };
}

export const REVIEW_LIMITS = { waiting: 200, eachHost: 5, waitingDays: 30, decidedDays: 7 } as const;

const ID = /^[0-9a-f]{32}$/;

/** The name of a submission's file, and the id of its page. */
export function submissionIdOf(url: string): string {
  return sha256(url).slice(0, 32);
}

/**
 * Submissions that wait for the operator. Each is a file in the data folder, so the portal and the `review` command
 * share them with no lock, and they outlast a restart and a new library.
 */
export class ReviewQueue {
  readonly #core: Core;
  readonly #folder: string;
  #lastAdded: Promise<unknown> = Promise.resolve();

  constructor(core: Core) {
    this.#core = core;
    this.#folder = join(core.settings.places.dataDir, 'submissions');
  }

  /** Adds a submission, in place of an older one of that URL, or gives the limit that it would pass. */
  add(url: SiteUrl): Promise<'added' | 'host' | 'full'> {
    // One at a time, or many at once would all find room.
    const added = this.#lastAdded.then(async () => {
      const others = (await this.waiting()).filter((other) => other.url !== url.href);
      if (others.length >= REVIEW_LIMITS.waiting) return 'full';
      if (others.filter((other) => parseUrl(other.url).host === url.host).length >= REVIEW_LIMITS.eachHost)
        return 'host';
      await this.#save({ url: url.href, submittedAt: this.#core.clock.now() });
      return 'added';
    });
    this.#lastAdded = added.catch(() => {});
    return added;
  }

  /** Deletes one whose time is up. A file that is no submission is passed over. */
  async find(id: string): Promise<Submission | null> {
    if (!ID.test(id)) return null;
    const file = join(this.#folder, `${id}.json`);
    const submission = submissionFrom(await readFile(file, 'utf8').catch((error) => ifMissing(error, file, '')));
    if (!submission) return null;
    const { submittedAt, decision } = submission;
    const days = decision ? REVIEW_LIMITS.decidedDays : REVIEW_LIMITS.waitingDays;
    if (this.#core.clock.now() < (decision?.at ?? submittedAt) + days * DAY_MS) return submission;
    await rm(file, { force: true });
    return null;
  }

  /** Oldest first. */
  async waiting(): Promise<Submission[]> {
    const waiting: Submission[] = [];
    for (const name of await readdir(this.#folder).catch((error) => ifMissing(error, this.#folder, []))) {
      const submission = name.endsWith('.json') && (await this.find(name.slice(0, -'.json'.length)));
      if (submission && !submission.decision) waiting.push(submission);
    }
    return waiting.sort((a, b) => a.submittedAt - b.submittedAt);
  }

  /** Keeps the result of an approved submission, or null for one that is declined, for its owner to read. */
  decide(submission: Submission, result: JobResult | null): Promise<void> {
    return this.#save({ ...submission, decision: { at: this.#core.clock.now(), result } });
  }

  async #save(submission: Submission): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 }).catch((error) => {
      throw fileError(error, this.#folder);
    });
    const file = join(this.#folder, `${submissionIdOf(submission.url)}.json`);
    await writeWhole(file, (write) => write(Buffer.from(`${JSON.stringify(submission)}\n`)));
  }
}

function ifMissing<Empty>(error: unknown, path: string, empty: Empty): Empty {
  if (systemCode(error) === 'ENOENT') return empty;
  throw fileError(error, path);
}

function submissionFrom(json: string): Submission | null {
  try {
    const submission = JSON.parse(json) as Submission;
    return tryParseUrl(submission.url) && Number.isFinite(submission.submittedAt) ? submission : null;
  } catch {
    return null;
  }
}
