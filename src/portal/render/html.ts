import { type Hunk, hunkHeader, markedLine } from '../../formats/line-diff.js';
import { schemeOf } from '../../formats/resolve-link.js';
import { dayOf } from '../../formats/time.js';
import { tryParseUrl } from '../../formats/url.js';
import type { Block, Link, ListEntry, ListedPost, TimelineEntry } from '../document.js';
import { isJobRoute, MAX_ARGUMENT_LENGTH, promptFor, protocolOf, ROUTES, type Route, referenceTo } from '../routes.js';
import { targetOf, webRouteOf } from './links.js';
import { html, type Markup } from './markup.js';
import { isMostlySymbols, type ProseLine, sectionsOf } from './plain-text.js';

/** `depth` lowers headings, so that those of a copy rank below the page's own. */
export function renderBlocks(blocks: readonly Block[], depth = 0): Markup[] {
  return blocks.map((block) => html`${markupOf(block, depth)}\n`);
}

export function anchor({ to, label }: Link): Markup {
  const target = targetOf(to, 'web');
  if (!target) return html`<span>${label}</span>`;
  return html`<a href="${target}"${typeof to === 'string' && html` rel="nofollow noreferrer"`}>${label}</a>`;
}

function markupOf(block: Block, depth: number): Markup | null {
  switch (block.kind) {
    case 'heading':
      return html`<h${block.level + depth} dir="auto">${block.text}</h${block.level + depth}>`;
    case 'text':
      return block.text.trim() === '' ? html`<div class="gap"></div>` : html`<p dir="auto">${block.text}</p>`;
    case 'aside':
    case 'notice':
      return html`<p class="${block.kind}">${block.text}</p>`;
    case 'quote':
      return html`<blockquote dir="auto">${block.text}</blockquote>`;
    case 'list':
      return html`<ul>${block.items.map((item) => html`<li dir="auto">${item}</li>`)}</ul>`;
    case 'preformatted':
      return unwrapped(block.lines, block.alt);
    case 'plain-text':
      return plainTextMarkup(block.lines);
    case 'link':
      return html`<p class="link">${block.leavesArchive ? outboundLink(block) : anchor(block)}</p>`;
    case 'address':
      return html`<p class="address">${block.url}</p>`;
    case 'live-address':
      return liveLine(
        block.url,
        html` ${anchor({ to: { route: 'open', argument: block.url }, label: 'How to open it' })}`,
      );
    case 'actions':
      return block.links.length > 0 ? html`<p class="actions">${block.links.map(anchor)}</p>` : null;
    case 'tally':
      return factsLine([block.text], block.links);
    case 'cards':
      return html`<ul class="cards">${block.cards.map((card) => html`<li>${anchor(card)} <span>${card.about}</span></li>`)}</ul>`;
    case 'form':
      return formMarkup(block.route, block.button);
    case 'entries':
      return html`<ol class="entries">${block.entries.map(entryMarkup)}</ol>`;
    case 'posts':
      return html`<ol class="entries posts">${block.posts.map(postMarkup)}</ol>`;
    case 'table':
      return tableMarkup(block.head, block.rows);
    case 'timeline':
      return html`<ol class="timeline">${block.moments.map(momentMarkup)}</ol>`;
    case 'diff':
      return html`<div class="diff">${block.hunks.map(hunkMarkup)}</div>`;
    case 'copy':
      return html`<article class="copy" aria-label="The copy" lang="${block.lang}">${renderBlocks(block.blocks, 1)}</article>`;
  }
}

function formMarkup(asked: Route, button: string): Markup {
  const { route, argument } = asked;
  const isSearch = route === 'search' || route === 'search-in';
  const traits = isSearch
    ? html`type="search"`
    : html`type="text" inputmode="url" autocapitalize="off" spellcheck="false" placeholder="gemini://example.org/"`;
  return html`<form action="${referenceTo(promptFor(asked), 'web')}" method="${isJobRoute(route) ? 'post' : 'get'}"${isSearch && html` role="search"`}>
<label for="q">${ROUTES[route].prompt}</label>
<input id="q" name="q" ${traits} value="${argument}" maxlength="${MAX_ARGUMENT_LENGTH}" required>
<button>${button}</button>
</form>`;
}

function entryMarkup(entry: ListEntry): Markup {
  const { url, title, copy, badge, excerpt, missing, remark, details, facts = [], actions = [] } = entry;
  const words = excerpt?.map(({ text, isHit }) => (isHit ? html`<mark>${text}</mark>` : text));
  const headline = badge
    ? html`<span class="badge ${badge}">${badge}</span> ${title}`
    : anchor({ to: webRouteOf(entry), label: title });
  return html`<li${badge && html` class="finding"`}>
<p class="title" dir="auto">${headline}</p>
${badge ? html`<p class="address">${url}</p>` : liveLine(url)}
${!!words?.length && html`<p class="excerpt" dir="auto">${words}</p>`}
${!!missing?.length && html`<p class="aside">Missing: ${missing.map((word) => html`<s>${word}</s> `)}</p>`}
${remark && html`<p>${remark}</p>`}
${!badge && !copy && html`<p class="aside">There is no copy here. It needs a ${protocolOf(url)} client, such as Lagrange.</p>`}
${factsLine(facts, actions)}
${details && html`<details><summary>${details.summary}</summary>${markupOf({ kind: 'list', items: details.items }, 0)}</details>`}
</li>`;
}

function factsLine(facts: readonly string[], links: readonly Link[]): Markup {
  return html`<p class="facts">${facts.map((fact) => html`<span>${fact}</span> `)}${links.map((link) => html`${anchor(link)} `)}</p>`;
}

function postMarkup({ published, site, ...entry }: ListedPost): Markup {
  return entryMarkup({ ...entry, facts: [dayOf(published)], actions: site ? [site] : [] });
}

/** The address itself opens only where a client is installed, so it is labelled and never the main link. */
function liveLine(url: string, help?: Markup): Markup {
  return html`<p class="live"><span>Live on ${protocolOf(url)}:</span> ${anchor({ to: url, label: url })}${help}</p>`;
}

function outboundLink({ to, label }: Link): Markup {
  const url = typeof to === 'string' ? to : '';
  if (!tryParseUrl(url)) {
    const scheme = schemeOf(url) ?? 'broken link';
    const where = scheme.startsWith('http') ? 'web' : scheme.replace(/^mailto$/, 'email');
    return html`${anchor({ to, label })} <small class="leaves" title="Leaves the archive">${where}</small>`;
  }
  const live = anchor({ to, label: `no copy, live on ${protocolOf(url)}` });
  return html`${anchor({ to: { route: 'open', argument: url }, label })} <small class="leaves" title="Leaves the archive">${live}</small>`;
}

function plainTextMarkup(lines: readonly string[]): Markup {
  const parts = sectionsOf(lines).map((section) => {
    if (section.kind === 'prose') return html`<pre class="prose" dir="auto">\n${section.lines.map(proseMarkup)}</pre>`;
    return section.kind === 'rule' ? html`<pre class="rule">${section.line}</pre>` : unwrapped(section.lines);
  });
  return html`<div class="plain">${parts}</div>`;
}

/** The author's line breaks stay on a wide screen. A narrow one closes up those that only wrapped a sentence. */
function proseMarkup({ text, continues }: ProseLine, index: number): Markup {
  if (!continues) return html`${index > 0 && '\n'}${text || ' '}`;
  const words = text.trimStart();
  return html`<span class="soft">\n${text.slice(0, text.length - words.length)}</span>${words}`;
}

function momentMarkup({ kind, when, what, actions }: TimelineEntry): Markup {
  return html`<li class="${kind}">
<p class="title">${when}</p>
${factsLine([what], actions)}
</li>`;
}

function hunkMarkup(hunk: Hunk): Markup {
  const tags = { same: 'div', added: 'ins', removed: 'del' };
  const lines = hunk.lines.map((line) => html`<${tags[line.change]}>${markedLine(line)}</${tags[line.change]}>`);
  return html`<div class="hunk">${hunkHeader(hunk)}</div>${lines}`;
}

function tableMarkup(head: readonly string[], rows: readonly (readonly string[])[]): Markup {
  return html`<table>
<thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
</table>`;
}

/**
 * Its class says how many columns it has, so that the type can shrink to fit, and further for art than for words.
 * What is still too wide scrolls by itself, and takes the focus so that a keyboard can scroll it.
 */
function unwrapped(lines: readonly string[], alt = ''): Markup {
  const widest = lines.reduce((most, line) => Math.max(most, line.trimEnd().length), 0);
  const columns = Math.min(90, Math.ceil(widest / 10) * 10);
  const source = lines.join('\n');
  return html`<div class="scrolls" role="group" aria-label="${alt || 'Preformatted text'}" tabindex="0"><pre class="columns-${columns}${isMostlySymbols(source) && ' art'}">\n${source}</pre></div>`;
}
