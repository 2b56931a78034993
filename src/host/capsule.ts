import { decodePath, nullIfAbsent } from '../crawl/real-path.js';
import type { TypePreset } from '../formats/agate-meta.js';
import { ATOM_MEDIA_TYPE } from '../formats/atom-writer.js';
import type { GeminiUrl } from '../formats/gemini-url.js';
import { decodeToText } from '../formats/percent.js';
import { INDEX_NAME } from '../formats/self-index.js';
import type { GeminiAnswer } from '../serve/gemini-listener.js';
import { type FileContent, indexFileOf, readContent } from './content.js';
import type { HostedSite } from './hosted-site.js';
import { SEARCH_PROMPT } from './search-box.js';

const NOT_FOUND: GeminiAnswer = { status: 51, meta: 'Not found' };

/** Answers a Gemini request from a folder. `lang` is announced with gemtext. */
export async function answerGemini(site: HostedSite, url: GeminiUrl, lang?: string): Promise<GeminiAnswer> {
  if (url.path.includes('%2F')) return NOT_FOUND;
  const { folder, listings, shared, index, search } = site;
  if (index && url.path === `/${INDEX_NAME}`)
    return success({ mediaType: 'text/gemini+gzip', body: await index.for(url) }, lang);
  const path = decodePath(url.path);
  const entry = folder.find(path);
  const preset = entry?.stats.isFile() ? null : folder.statusOf(path);
  if (preset) return preset;
  if (search?.answers(path)) {
    const query = decodeToText(url.query ?? '').trim();
    return query ? success(gemtext(await search.results(path, query, url)), lang) : { status: 10, meta: SEARCH_PROMPT };
  }
  if (!entry) {
    const feed = await listings.feed(path, url).catch(nullIfAbsent);
    return feed ? { status: 20, meta: ATOM_MEDIA_TYPE, body: feed } : NOT_FOUND;
  }
  // Without the slash, the page's relative links would lead to the folder above.
  if (entry.stats.isDirectory() && !url.path.endsWith('/')) return { status: 31, meta: `${url.path}/` };
  const file = entry.stats.isFile() ? entry : indexFileOf(folder, entry, url);
  const reading = file ? readContent(file, shared) : listings.page(entry, url).then(gemtext);
  const content = await reading.catch(nullIfAbsent);
  return content ? success(content, lang, file?.preset) : NOT_FOUND;
}

function gemtext(text: string): FileContent {
  return { mediaType: 'text/gemini', body: Buffer.from(text) };
}

function success({ mediaType, charset, body }: FileContent, lang?: string, preset?: TypePreset | null): GeminiAnswer {
  const hasLanguage = lang && !preset && mediaType.startsWith('text/gemini');
  const language = hasLanguage && `lang=${lang.includes(',') ? `"${lang}"` : lang}`;
  const label = [mediaType, charset && `charset=${charset}`, language].filter(Boolean).join('; ');
  return { status: 20, meta: label + (preset?.parameters ?? ''), body };
}
