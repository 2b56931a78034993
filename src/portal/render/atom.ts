import { formatTime } from '../../formats/time.js';
import type { ListedPost, PostFeed, RawFile } from '../document.js';
import { ATOM_FEED, type Medium, referenceTo } from '../routes.js';
import { webRouteOf } from './links.js';
import { html, type Markup } from './markup.js';

/** `origin` is what comes before a path in the portal's own URLs. Feed readers are poor at relative links. */
export function renderAtom({ title, posts }: PostFeed, medium: Medium, origin: string): RawFile {
  const self = origin + referenceTo(ATOM_FEED, medium);
  // On Gopher the feed is a text file, and the page a menu.
  const page = origin.replace(/\/0$/, '/1') + referenceTo({ route: 'latest' }, medium);
  const { source } = html`<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>${title}</title>
<id>${self}</id>
<link rel="self" href="${self}"/>
<link href="${page}"/>
<updated>${posts[0]?.published ?? formatTime(0)}</updated>
${posts.map((post) => entryOf(post, medium, origin))}</feed>
`;
  // XML has no way to write these two, which are harmless elsewhere.
  return { mediaType: 'application/atom+xml', body: source.replace(/[\ufffe\uffff]/g, '') };
}

function entryOf(post: ListedPost, medium: Medium, origin: string): Markup {
  const { url, title, published, site, excerpt = [] } = post;
  const links =
    medium === 'web'
      ? html`<link href="${origin + referenceTo(webRouteOf(post), medium)}"/><link rel="via" href="${url}"/>`
      : html`<link href="${url}"/>`;
  return html`<entry>
<title>${title}</title>
<id>${url}</id>
${links}
<published>${published}</published>
<updated>${published}</updated>
<author><name>${site?.label ?? url}</name></author>
${excerpt.length > 0 && html`<summary>${excerpt.map(({ text }) => text)}</summary>\n`}</entry>
`;
}
