import { LRUCache } from 'lru-cache';
import type { ServedFile } from '../crawl/folder.js';
import { versionOf } from '../crawl/real-path.js';
import { SharedWork } from '../gate/shared-work.js';

/** What was made of a large text. */
export interface PreparedText {
  /** Null if the file can be sent as it is. */
  readonly body: Buffer | null;
  /** Only where it is not UTF-8. */
  readonly charset?: string;
}

const MAX_BYTES = 32 * 2 ** 20;
/** A menu also depends on the files that it names, whose changes are not watched. */
const KEPT_MS = 10_000;

/** Lets the readers of one large text share one copy of it, however many they are and however slowly they read. */
export class SharedReplies {
  readonly #making = new SharedWork<PreparedText>();
  readonly #made = new LRUCache<string, PreparedText>({
    max: 1000,
    maxSize: MAX_BYTES,
    sizeCalculation: ({ body }) => body?.length || 1,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  /** `form` tells apart the replies that can be made of one file. */
  async get<Made extends PreparedText>(
    { path, stats }: ServedFile,
    form: string,
    make: () => Promise<Made>,
  ): Promise<Made> {
    const key = `${path}\n${versionOf(stats)}\n${form}`;
    const known = this.#made.get(key);
    if (known) return known as Made;
    const made = await this.#making.join(key, undefined, make);
    this.#made.set(key, made);
    return made as Made;
  }
}
