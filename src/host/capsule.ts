import type { PublishedFolder, ServedFile } from '../crawl/folder.js';
import { nullIfAbsent, readPath } from '../crawl/real-path.js';
import type { TypePreset } from '../formats/agate-meta.js';
import type { GeminiUrl } from '../formats/gemini-url.js';
import { INDEX_FILES } from '../formats/site.js';
import type { GeminiAnswer } from '../serve/gemini-listener.js';
import { type FileContent, readContent } from './content.js';
import { listingPage } from './listing.js';

const NOT_FOUND: GeminiAnswer = { status: 51, meta: 'Not found' };

/** Answers a Gemini request from a folder. `lang` is announced with gemtext. */
export async function answerGemini(site: PublishedFolder, url: GeminiUrl, lang?: string): Promise<GeminiAnswer> {
  if (url.path.includes('%2F')) return NOT_FOUND;
  const path = readPath(url.path);
  const entry = site.find(path);
  const preset = entry?.stats.isFile() ? null : site.statusOf(path);
  if (preset) return preset;
  if (!entry) return NOT_FOUND;
  // Without the slash, the page's relative links would lead to the folder above.
  if (entry.stats.isDirectory() && !url.path.endsWith('/')) return { status: 31, meta: `${url.path}/` };
  const file = entry.stats.isFile() ? entry : site.fileIn(entry, INDEX_FILES);
  const content = await (file ? readContent(file) : listingContent(site, entry)).catch(nullIfAbsent);
  return content ? success(content, lang, file?.preset) : NOT_FOUND;
}

async function listingContent(site: PublishedFolder, folder: ServedFile): Promise<FileContent> {
  return { mediaType: 'text/gemini', body: Buffer.from(await listingPage(site, folder)) };
}

export function success(
  { mediaType, charset, body }: FileContent,
  lang?: string,
  preset?: TypePreset | null,
): GeminiAnswer {
  const hasLanguage = lang && !preset && mediaType.startsWith('text/gemini');
  const language = hasLanguage && `lang=${lang.includes(',') ? `"${lang}"` : lang}`;
  const label = [mediaType, charset && `charset=${charset}`, language].filter(Boolean).join('; ');
  return { status: 20, meta: label + (preset?.parameters ?? ''), body };
}
