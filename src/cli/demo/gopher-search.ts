import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { formatMenuLine } from '../../formats/gopher-menu.js';
import type { GopherUrl } from '../../formats/gopher-url.js';
import { decodeToText } from '../../formats/percent.js';
import { infoLine, MENU_END } from '../../serve/menu.js';

/** The sample hole's own search, such as many holes have as a script: it looks through the posts of the log. */
export async function searchFolder(folder: string, { host, port, query }: GopherUrl): Promise<string> {
  const words = decodeToText(query ?? '').toLowerCase();
  const lines: string[] = [];
  for (const name of (await readdir(join(folder, 'log'))).filter((each) => /^\d/.test(each)).sort()) {
    const text = await readFile(join(folder, 'log', name), 'utf8');
    const title = /^# (.*)/.exec(text)?.[1] ?? name;
    if (text.toLowerCase().includes(words))
      lines.push(formatMenuLine({ type: '1', title, selector: `/log/${name}`, host, port }));
  }
  return `${infoLine(`Posts that mention "${words}": ${lines.length}`)}${lines.join('')}${MENU_END}`;
}
