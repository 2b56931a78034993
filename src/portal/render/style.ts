/** Classes for preformatted text of up to so many columns. A column is about 0.6 em wide. */
const COLUMNS = [40, 50, 60, 70, 80, 90].map((count) => `.columns-${count} { --columns: ${count}; }`).join(' ');

/** The one style sheet. It is written into each page, so that a page is one request. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: #fbf8f1; --card: #fffefb; --ink: #28231c; --faint: #675e50; --rule: #e4dccb; --edge: #8f8572;
  --link: #1b5583; --lamp: #f2b234; --glow: #fde9b3; --address: #3d6b35; --warm: #8a5300;
  --added: #ddf2d8; --removed: #fbe0da; --error: #a52a18;
  --serif: Charter, "Bitstream Charter", "Iowan Old Style", "Sitka Text", Cambria, Georgia, serif;
  --mono: ui-monospace, "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #171a21; --card: #1e222b; --ink: #e9e4d9; --faint: #a8a396; --rule: #313743; --edge: #737a88;
    --link: #92c3f0; --glow: #574316; --address: #9bc88f; --warm: #f2c063;
    --added: #1d3a26; --removed: #4a2524; --error: #ff9d8c;
  }
}
* { box-sizing: border-box; }
html { background: var(--paper); }
body {
  display: flex; flex-direction: column; min-height: 100vh; max-width: 47rem; margin: 0 auto; padding: 0 1.1rem;
  background: var(--paper); color: var(--ink); overflow-wrap: anywhere;
  font: 1.0625rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
}
main { flex: 1; padding-bottom: 3rem; outline: none; }
a { color: var(--link); text-decoration-thickness: 1px; text-underline-offset: .18em; }
a:hover { text-decoration-thickness: 2px; }
a:focus-visible, input:focus-visible, button:focus-visible, .scrolls:focus-visible {
  outline: 3px solid var(--warm); outline-offset: 2px;
}
h1, h2, h3, h4, .title, .brand { font-family: var(--serif); line-height: 1.25; }
h1 { margin: 2rem 0 .7rem; font-size: 2rem; }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.4rem; }
p, ul { margin: .7rem 0; }
li + li { margin-top: .3rem; }
mark { padding: 0 .12em; border-radius: .2em; background: var(--glow); color: inherit; font-weight: 600; }

.skip { position: absolute; top: -4rem; padding: .5rem 1rem; background: var(--card); }
.skip:focus { top: .5rem; }
header { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: .2rem 2rem; }
header { padding: 1rem 0 .7rem; border-bottom: 1px solid var(--rule); }
.brand { display: flex; align-items: center; gap: .45rem; color: inherit; font-size: 1.35rem; font-weight: 700; }
.brand svg { width: 2rem; height: 2rem; }
header a { text-decoration: none; }
nav { display: flex; flex-wrap: wrap; gap: 0 1.15rem; font-size: .95rem; }
nav a { padding: .45rem 0; border-bottom: 2px solid transparent; color: var(--faint); }
nav a:hover, nav a[aria-current] { border-color: var(--lamp); color: var(--ink); }
@media (max-width: 40rem) {
  nav { flex: 100%; justify-content: space-between; gap: 0 .4rem; font-size: clamp(.8rem, 3.9vw, .95rem); }
  table { font-size: .9rem; }
  h1 { margin-top: 1.4rem; font-size: 1.65rem; }
}
footer { padding: .8rem 0 1.5rem; border-top: 1px solid var(--rule); color: var(--faint); font-size: .85rem; }
footer p { margin: .25rem 0; }
footer a { color: inherit; }

form { display: grid; grid-template-columns: 1fr auto; gap: .35rem .5rem; margin: 1.2rem 0; }
label { grid-column: 1 / -1; color: var(--faint); font-size: .875rem; }
input, button { min-width: 0; padding: .6rem .85rem; border: 1px solid var(--edge); border-radius: .5rem; font: inherit; }
input { background: var(--card); color: inherit; }
button { padding-inline: 1.2rem; border-color: #c98d17; background: var(--lamp); color: #28231c; font-weight: 600; }
button:hover { filter: brightness(1.07); cursor: pointer; }

.aside, .facts { color: var(--faint); font-size: .875rem; }
.notice { padding: .65rem .9rem; font-size: .95rem; }
.notice { border-left: 4px solid var(--lamp); border-radius: .3rem; background: var(--glow); }
.address, .live span + a { color: var(--address); font: .85rem/1.5 var(--mono); }
.live { color: var(--faint); font-size: .85rem; }
.live span + a { margin-right: .6rem; font-size: .8rem; }
.live span + a:not(:hover) { text-decoration: none; }
.live a + a { white-space: nowrap; }
.actions, .facts { display: flex; flex-wrap: wrap; gap: .1rem .9rem; }
.actions { gap: .5rem; margin: 1.1rem 0; }
.actions a { padding: .35rem .85rem; border: 1px solid var(--rule); border-radius: 2rem; background: var(--card); }
.actions a { font-size: .9rem; text-decoration: none; }
.actions a:hover, .cards li:hover { border-color: var(--lamp); }

.cards, .entries, .timeline { padding: 0; list-style: none; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(13rem, 1fr)); gap: .7rem; }
.cards li { position: relative; margin: 0; padding: .75rem .95rem; border: 1px solid var(--rule); border-radius: .6rem; }
.cards li { background: var(--card); }
.cards a { font-weight: 600; text-decoration: none; }
.cards a::after { content: ""; position: absolute; inset: 0; }
.cards span { display: block; color: var(--faint); font-size: .875rem; }

.entries li { margin: 1.5rem 0; }
.entries p, .timeline p { margin: .15rem 0; }
.title { font-size: 1.25rem; font-weight: 700; }
.entries .live { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.posts li { margin: 1.15rem 0; }
.posts .title { font-size: 1.15rem; }
.title a:not(:hover) { text-decoration: none; }
.badge { padding: .1rem .5rem; border: 1px solid; border-radius: 1rem; color: var(--faint); vertical-align: .15em; }
.badge { font: 600 .75rem system-ui, "Liberation Sans", sans-serif; }
.finding .excerpt { padding: .2rem .6rem; border-left: 3px solid var(--rule); font: .85rem/1.5 var(--mono); }
.finding summary { cursor: pointer; font-size: .875rem; }
.finding details li { margin: .3rem 0; font: .85rem/1.5 var(--mono); }
.finding .title { font-size: 1.1rem; }
.badge.error { color: var(--error); }
.badge.warning { color: var(--warm); }

.timeline { margin: 1.5rem 0 0 .5rem; }
.timeline li { position: relative; margin: 0; padding: 0 0 1.4rem 1.5rem; border-left: 2px solid var(--rule); }
.timeline li:last-child { border-color: transparent; }
.timeline .title { margin-top: 0; font-size: 1.1rem; line-height: 1rem; padding-bottom: .3rem; }
.timeline li::before { content: ""; position: absolute; left: calc(-.5rem - 1px); width: 1rem; height: 1rem; }
.timeline li::before { box-sizing: border-box; border-radius: 50%; background: var(--lamp); }
.timeline .redirect::before { border: 3px solid var(--link); background: var(--paper); }
.timeline .missing::before { border: 3px solid var(--error); background: var(--paper); }

table { width: 100%; margin: 1rem 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem 1rem .45rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
th { color: var(--faint); font-size: .875rem; }
td:not(:last-child) { overflow-wrap: normal; }

.scrolls, .diff, .copy { margin: 1rem 0; border: 1px solid var(--rule); border-radius: .6rem; background: var(--card); }
.scrolls { overflow-x: auto; container-type: inline-size; }
pre { margin: 0; padding: .8rem 1rem; font: .85rem/1.3 var(--mono); overflow-wrap: normal; }
.diff { overflow: hidden; font: .85rem/1.55 var(--mono); }
.diff > * { display: block; padding: .05rem .8rem .05rem calc(.8rem + 1ch); text-indent: -1ch; white-space: pre-wrap; }
.diff .hunk { padding-block: .3rem; background: var(--rule); }
.diff ins { background: var(--added); text-decoration: none; }
.diff del { background: var(--removed); text-decoration: none; }

.copy { overflow: hidden; padding: clamp(1rem, 4vw, 2rem); font: 1.15rem/1.55 var(--serif); }
.copy ul { padding-left: 1.4rem; }
.copy > * { margin-block: .25rem; }
.copy h2 { font-size: 1.7rem; }
.copy .gap { height: .7rem; }
.copy .link::before { content: "\\2192\\a0"; color: var(--faint); }
.copy .scrolls { border: 0; background: none; }
.copy pre { padding-inline: 0; }
.copy .scrolls pre { font-size: clamp(var(--least, .68rem), 100cqw / (var(--columns, 30) * .61), .85rem); }
.art, .plain pre { --least: .44rem; }
${COLUMNS}
.copy:has(.plain) .link { font: .95rem/1.6 var(--mono); }
.plain .scrolls { margin: 0; border-radius: 0; }
.plain pre { padding: 0; }
.plain .prose { line-height: 1.45; white-space: pre-wrap; overflow-wrap: anywhere; }
.plain .rule { overflow: hidden; }
@media (max-width: 46rem) { .soft { white-space: normal; } }
.leaves { color: var(--faint); font: .75rem system-ui, "Liberation Sans", sans-serif; white-space: nowrap; }
.leaves::before { content: "\\2197\\fe0e\\a0"; }
.leaves a { color: inherit; }
blockquote { margin-inline: 0; padding-left: 1rem; border-left: 3px solid var(--rule); font-style: italic; }
`;
