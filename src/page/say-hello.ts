import { tryParseUrl } from '../formats/url.js';
import { entriesOf, type PageEntry, type PageEntryLink, type ReadablePage } from './entries.js';

const GUESTBOOK = /guest[ _-]?book|g(ä|ae|%C3%A4)stebuch|livre d.or\b|libro de visitas/i;
const CONTACT = '(contact(s|o|ing)?|contatt?[oi]|kontakte?|контакты|get in touch)';
/** The whole of a label or a file name, so that "Contact me" counts and a post on contact lenses does not. */
const CONTACT_PAGE = new RegExp(
  `^\\P{L}*(how to |about( me)? ?(and|[&/+,]) ?)?${CONTACT}([ _-]?(me|us|info|information|details|page))?(\\.\\w+)?\\P{L}*$`,
  'iu',
);
const MAY_HAVE_ONE = new RegExp(`@[\\w-]+\\.\\w|mailto:|misfin:|${CONTACT}|${GUESTBOOK.source}`, 'i');

/** Not `@ash@example.org`, which is on the Fediverse, nor a string in code, nor the user in a URL or `git@host:repo`. */
const ADDRESS =
  /(?<![\p{L}\d_.+@/%=\\'"`-])\w[\w.+-]{0,63}@(?:[a-z\d-]{1,63}\.){1,6}[a-z]{2,24}(?![\p{L}\d@/-]|[.:]\S)/giu;
const DISGUISED = /no.?spam|remove|delete|spam.?(trap|free)|\.invalid$/i;
const NOT_MAIL = 'xmpp|jabber|mastodon|fedi\\w*|matrix|finger|ssh|scp|sftp|git|sip|irc';
/** What follows the @ can show that an address is not for mail, or that part of it has to be taken out. */
const RULED_OUT = new RegExp(`^@(${NOT_MAIL})\\.|^\\S+ *[([-] *(${NOT_MAIL}|remove|without|minus)\\b`, 'i');
/** Words that say what an address is for. The last one before it decides. */
const PURPOSE = new RegExp(
  `\\b(?:(?<misfin>misfin)|(?<other>${NOT_MAIL})|e-?mails?|mail|${CONTACT}|courriel|correo|reach|write|feedback|comments?|questions?|repl(y|ies)|hello|drop me|message me|send me)\\b`,
  'gi',
);
const ABOUT_THE_OWNER =
  /^(\/~[^/]+|\/users\/[^/]+)?\/?((index|gophermap)(\.\w+)?)?$|\/(about|contact|kontakt)[\w-]{0,8}(\.\w+|\/(index\.\w+)?)?$/i;
const CONTEXT_CHARS = 100;

const MAX_WAYS = 5;
const MAX_URL_CHARS = 300;

const known = new WeakMap<ReadablePage, string[]>();

/** The ways to write to a page's author: mail, Misfin and guestbook links, then written addresses and contact pages. */
export function waysToSayHello(page: ReadablePage): string[] {
  const ways = known.get(page) ?? search(page);
  known.set(page, ways);
  return [...ways];
}

function search(page: ReadablePage): string[] {
  if (page.kind !== 'menu' && !MAY_HAVE_ONE.test(page.text)) return [];
  const [linked, written, pages] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const isAboutOwner = ABOUT_THE_OWNER.test(page.url.path);
  let above = '';
  for (const entry of entriesOf(page, 0)) {
    if (page.kind === 'menu' || MAY_HAVE_ONE.test(entry.text)) {
      const links = entry.links().filter(({ url }) => url.length <= MAX_URL_CHARS);
      const direct = links.filter(isWayToWrite).map(({ url }) => url);
      addUpToLimit(linked, direct);
      // A link's label often repeats its address.
      if (direct.length === 0 && written.size < MAX_WAYS)
        addUpToLimit(written, addressesIn(entry, above, isAboutOwner));
      addUpToLimit(
        pages,
        links.flatMap((link) => (isContactPage(link, page) ? link.url : [])),
      );
      if (linked.size === MAX_WAYS) break;
    }
    if (/\w/.test(entry.text)) above = entry.text;
  }
  return [...new Set([...linked, ...written, ...pages])].slice(0, MAX_WAYS);
}

function addUpToLimit(ways: Set<string>, found: Iterable<string>): void {
  for (const way of found) if (ways.size < MAX_WAYS) ways.add(way);
}

function isWayToWrite({ url, text }: PageEntryLink): boolean {
  // The host is left out: every relative link on guestbook.example would count.
  return /^(mailto|misfin):./i.test(url) || GUESTBOOK.test(`${url.replace(/^\w+:\/\/[^/]*/, '')} ${text ?? ''}`);
}

/** A file name counts only on the same host, since posts also link to other people's contact pages. */
function isContactPage({ url, text }: PageEntryLink, page: ReadablePage): boolean {
  const name = /([^/]*)\/?(index\.\w+)?$/.exec(url.slice(-60))?.[1] ?? '';
  const isLabelled = text !== null && text.length < 60 && CONTACT_PAGE.test(text);
  if (!isLabelled && !CONTACT_PAGE.test(name)) return false;
  const target = tryParseUrl(url);
  return target?.href !== page.url.href && (isLabelled || target?.host === page.url.host);
}

/**
 * The addresses in a line that are likely to be the author's: those that the words before them offer for writing to,
 * one that is a signature by itself, and any on a front, about or contact page.
 */
function* addressesIn({ text, isPreformatted }: PageEntry, above: string, isAboutOwner: boolean): Generator<string> {
  if (!text.includes('@')) return;
  for (const { 0: address, index } of text.matchAll(ADDRESS)) {
    const before = text.slice(Math.max(0, index - CONTEXT_CHARS), index);
    const after = text.slice(index + address.length, index + address.length + CONTEXT_CHARS);
    const words = `${above.slice(-CONTEXT_CHARS)} ${before}`.replace(/(:\/\/|@)\S*/g, '');
    const purpose = [...words.matchAll(PURPOSE)].at(-1)?.groups;
    if (DISGUISED.test(address) || RULED_OUT.test(address.slice(address.indexOf('@')) + after) || purpose?.other)
      continue;
    const isSignature = !/\w/.test(after) && /^\W*$|^[^<]{1,40}<$/.test(before);
    if (purpose?.misfin) yield `misfin://${address}`;
    else if (purpose || (!isPreformatted && (isSignature || isAboutOwner))) yield `mailto:${address}`;
  }
}
