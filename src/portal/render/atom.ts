import { ATOM_MEDIA_TYPE, formatAtom } from '../../formats/atom-writer.js';
import type { PostFeed, RawFile } from '../document.js';
import { ATOM_FEED, type Medium, referenceTo } from '../routes.js';
import { webRouteOf } from './links.js';

/** `origin` is what comes before a path in the portal's own URLs. */
export function renderAtom({ title, posts }: PostFeed, medium: Medium, origin: string): RawFile {
  const self = origin + referenceTo(ATOM_FEED, medium);
  // On Gopher the feed is a text file, and the page a menu.
  const page = origin.replace(/\/0$/, '/1') + referenceTo({ route: 'latest' }, medium);
  const entries = posts.map((post) => ({
    title: post.title,
    url: post.url,
    proxiedAt: medium === 'web' ? origin + referenceTo(webRouteOf(post), medium) : undefined,
    published: post.published,
    author: post.site?.label ?? post.url,
    summary: post.excerpt?.map(({ text }) => text).join(''),
  }));
  return { mediaType: ATOM_MEDIA_TYPE, body: formatAtom({ title, self, page, entries }) };
}
