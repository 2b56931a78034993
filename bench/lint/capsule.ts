import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const POSTS_IN_A_FOLDER = 100;
const SENTENCE = 'The heap was dry in the middle and full of worms at the edges, so it had two cans of water. ';

/** Writes a sound gemlog of this many pages, in folders of a hundred. A post is about 2 KB and has six links. */
export function writeCapsule(root: string, pages: number): void {
  const folders = Array.from({ length: Math.ceil(pages / POSTS_IN_A_FOLDER) }, (_, index) => `part-${index}`);
  const names = Array.from({ length: POSTS_IN_A_FOLDER - 1 }, (_, index) => `post-${index}.gmi`);
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, 'robots.txt'), 'User-agent: *\nDisallow: /part-0/post-1\n');
  writeFileSync(join(root, 'index.gmi'), `# Home\n${folders.map((folder) => `=> ${folder}/ A part\n`).join('')}`);
  for (const [part, folder] of folders.entries()) {
    mkdirSync(join(root, folder));
    writeFileSync(
      join(root, folder, 'index.gmi'),
      `# Part ${part}\n${names.map((name) => `=> ${name} 2026-03-04 A post\n`).join('')}`,
    );
    for (const [index, name] of names.entries()) {
      const links = [
        '/ Home',
        './ This part',
        `${names[(index + 1) % names.length]} Next`,
        `../${folders[(part * 7 + index) % folders.length]}/${name} Related`,
        `gemini://host-${index}.org/${part % 10}.gmi A friend`,
        'https://example.org/ The web',
      ];
      const body = `${SENTENCE.repeat(4)}\n\n`.repeat(5);
      writeFileSync(
        join(root, folder, name),
        `# Post ${index}\n\n${body}* One\n* Two\n\n${links.map((link) => `=> ${link}\n`).join('')}`,
      );
    }
  }
}
