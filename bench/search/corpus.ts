import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { pick, seededRandom } from '../support/random.js';

export const DICTIONARY_FILE = '/usr/share/dictd/gcide.dict.dz';
const SITES = 3000;

interface Entry {
  readonly headword: string;
  readonly text: string;
  readonly words: number;
}

export interface CorpusPage {
  readonly url: string;
  readonly title: string;
  readonly sections: readonly Entry[];
  readonly links: readonly string[];
}

/**
 * Pages of real English, each its own draw of dictionary entries. Lengths are log-normal, a few sites hold most pages,
 * and a few pages draw most links. Page n is the same in a corpus of any size.
 */
export class Corpus {
  readonly #entries = readEntries();

  page(number: number): CorpusPage {
    const random = seededRandom(number);
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const wanted = 200 * Math.exp(0.8 * normal);
    const sections: Entry[] = [];
    for (let words = 0; words < wanted || sections.length < 2; words += sections.at(-1)?.words ?? 0) {
      sections.push(pick(this.#entries, random));
    }
    const named = sections.slice(0, 1 + Math.floor(random() * 4));
    const url = urlOf(number);
    const links = [new URL('/', url).href, new URL(`${number + 1}.gmi`, url).href];
    if (random() < 0.5) links.push(urlOf(Math.floor(number * random() ** 4)));
    return { url, title: named.map(({ headword }) => headword).join(' '), sections, links };
  }
}

export function gemtextOf({ title, sections, links }: CorpusPage): string {
  const body = sections.map(({ headword, text }) => `## ${headword}\n${text}\n`);
  return `# ${title}\n${body.join('')}${links.map((link) => `=> ${link}\n`).join('')}`;
}

function urlOf(number: number): string {
  return `gemini://site${Math.floor(SITES * seededRandom(-2 - number)() ** 3)}.example/${number}.gmi`;
}

/** Pronunciations, etymologies and source marks go, as they are not prose. */
function readEntries(): Entry[] {
  const dictionary = gunzipSync(readFileSync(DICTIONARY_FILE)).toString('latin1');
  return dictionary.split(/\n\n(?=\S)/).flatMap((entry) => {
    const headword = /^([A-Z][A-Za-z -]+) \\/.exec(entry)?.[1];
    const text = entry
      .replace(/^.*?\\[^\\]*\\/, '')
      .replace(/\\[^\\]*\\|\[[^\]]*\]|[^ -~\n]|[{}[\]\\*`#>]/g, '')
      .replace(/\s+/g, ' ')
      .replace(/^\W+/, '')
      .trim();
    const words = text.split(' ').length;
    return headword && words >= 5 ? { headword, text, words } : [];
  });
}
