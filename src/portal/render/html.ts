import { type Hunk, hunkHeader, markedLine } from '../../formats/line-diff.js';
import type { Block, ListEntry, PageLinkTarget, TimelineEntry } from '../document.js';
import { isJobRoute, MAX_ARGUMENT_LENGTH, ROUTES, type Route } from '../routes.js';
import { targetOf } from './links.js';
import { html, type Markup } from './markup.js';

/** `depth` lowers headings, so that those of a copy rank below the page's own. */
export function renderBlocks(blocks: readonly Block[], depth = 0): Markup[] {
  return blocks.map((block) => html`${markupOf(block, depth)}\n`);
}

export function anchor({ to, label }: PageLinkTarget): Markup {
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
      return scrolling(block.alt || 'Preformatted text', html`<pre>\n${block.lines.join('\n')}</pre>`);
    case 'link':
      return html`<p class="link">${anchor(block)}</p>`;
    case 'address':
      return html`<p class="address">${anchor({ to: block.url, label: block.url })}</p>`;
    case 'actions':
      return block.links.length > 0 ? html`<p class="actions">${block.links.map(anchor)}</p>` : null;
    case 'doors':
      return html`<ul class="doors">${block.doors.map((door) => html`<li>${anchor(door)} <span>${door.about}</span></li>`)}</ul>`;
    case 'form':
      return formMarkup(block.place, block.button);
    case 'entries':
      return html`<ol class="entries">${block.entries.map(entryMarkup)}</ol>`;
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

function formMarkup({ route, argument }: Route, button: string): Markup {
  const isSearch = route === 'search';
  const traits = isSearch
    ? html`type="search"`
    : html`type="text" inputmode="url" autocapitalize="off" spellcheck="false" placeholder="gemini://example.org/"`;
  return html`<form action="/${route}" method="${isJobRoute(route) ? 'post' : 'get'}"${isSearch && html` role="search"`}>
<label for="q">${ROUTES[route].prompt}</label>
<input id="q" name="q" ${traits} value="${argument}" maxlength="${MAX_ARGUMENT_LENGTH}" required>
<button>${button}</button>
</form>`;
}

function entryMarkup({ url, title, badge, excerpt, remark, facts = [], actions = [] }: ListEntry): Markup {
  const words = excerpt?.map(({ text, isHit }) => (isHit ? html`<mark>${text}</mark>` : text));
  const headline = badge
    ? html`<span class="badge ${badge}">${badge}</span> ${title}`
    : anchor({ to: url, label: title });
  return html`<li${badge && html` class="finding"`}>
<p class="title" dir="auto">${headline}</p>
<p class="address">${url}</p>
${!!words?.length && html`<p class="excerpt" dir="auto">${words}</p>`}
${remark && html`<p>${remark}</p>`}
<p class="facts">${facts.map((fact) => html`<span>${fact}</span> `)}${actions.map((action) => html`${anchor(action)} `)}</p>
</li>`;
}

function momentMarkup({ kind, when, what, actions }: TimelineEntry): Markup {
  return html`<li class="${kind}">
<p class="title">${when}</p>
<p class="facts"><span>${what}</span> ${actions.map((action) => html`${anchor(action)} `)}</p>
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

/** What may be wider than the screen scrolls by itself, and takes the focus so that a keyboard can scroll it. */
function scrolling(label: string, content: Markup): Markup {
  return html`<div class="scrolls" role="group" aria-label="${label}" tabindex="0">${content}</div>`;
}
