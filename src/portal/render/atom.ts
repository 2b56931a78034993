import { formatTime } from '../../formats/time.js';
import type { ListedPost, PostFeed, RawFile } from '../document.js';
import { ATOM_FEED, type Medium, referenceTo } from '../routes.js';
import { webRouteOf } from './links.js';
import { html, type Markup } from './markup.js';

/** The portal's own links are relative, since it cannot tell whether a proxy has put HTTPS in front of it. */
export function renderAtom({ title, posts }: PostFeed, medium: Medium, origin: string): RawFile {
  const self = origin + referenceTo(ATOM_FEED, medium);
  const { source } = html`<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>${title}</title>
<id>${self}</id>
<link rel="self" href="${medium === 'web' ? referenceTo(ATOM_FEED, medium) : self}"/>
<updated>${posts[0]?.published ?? formatTime(0)}</updated>
${posts.map((post) => entryOf(post, medium))}</feed>
`;
  // XML has no way to write these two, which are harmless elsewhere.
  return { mediaType: 'application/atom+xml', body: source.replace(/[\ufffe\uffff]/g, '') };
}

function entryOf(post: ListedPost, medium: Medium): Markup {
  const { url, title, published, site } = post;
  const links =
    medium === 'web'
      ? html`<link href="${referenceTo(webRouteOf(post), medium)}"/><link rel="via" href="${url}"/>`
      : html`<link href="${url}"/>`;
  return html`<entry>
<title>${title}</title>
<id>${url}</id>
${links}
<updated>${published}</updated>
<author><name>${site?.label ?? url}</name></author>
</entry>
`;
}
