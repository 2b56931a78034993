import { isFrontPage, pageNameOf } from '../formats/site.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import {
  entriesOf,
  itemEntriesOf,
  type PageEntry,
  type PageEntryLink,
  type TextOrMenuPage,
  textOf,
} from './entries.js';

const GUESTBOOK = /guest[ _-]?book|g(ä|ae|%C3%A4)stebuch|livre d.or\b|libro de visitas/i;
const CONTACT = '(contact(s|o|ing)?|contatt?[oi]|kontakte?|контакты|get in touch)';
/** The whole of a label or a file name, so that "Contact me" counts and a post on contact lenses does not. */
const CONTACT_PAGE = new RegExp(
  `^\\P{L}*(how to |about( me)? ?(and|[&/+,]) ?)?${CONTACT}([ _-]?(me|us|info|information|details|page))?(\\.\\w+)?\\P{L}*$`,
  'iu',
);
const MAY_HAVE_ONE = new RegExp(`@[\\w-]+\\.\\w|mailto:|misfin:|${CONTACT}|${GUESTBOOK.source}`, 'gi');

/** Not `@ash@example.org`, which is on the Fediverse, nor a string in code, nor the user in a URL or `git@host:repo`. */
const ADDRESS =
  /(?<![\p{L}\d_.+@/%=\\'"`-])\w[\w.+-]{0,63}@(?:[a-z\d-]{1,63}\.){1,6}[a-z]{2,24}(?![\p{L}\d@/-]|[.:]\S)/giu;
const DISGUISED = /no.?spam|remove|delete|spam.?(trap|free)|\.invalid$/i;
const NOT_MAIL = 'xmpp|jabber|mastodon|fedi\\w*|matrix|finger|ssh|scp|sftp|git|sip|irc';
/** What follows the @ can show that an address is not for mail, or that part of it has to be taken out. */
const RULED_OUT = new RegExp(`^@(${NOT_MAIL})\\.|^\\S+ *[([-] *(${NOT_MAIL}|remove|without|minus)\\b`, 'i');
/** Words that say what an address is for. The last one before it decides. */
const PURPOSE = new RegExp(
  `(?<![a-z])(?:(?<misfin>misfin)|(?<other>${NOT_MAIL})|e-?mails?|mail|${CONTACT}|contacted|courriel|correo|почта|邮箱|郵箱|メール|reach(ed)?|write|feedback|comments?|questions?|repl(y|ies)|hello|(drop|message|send) me)(?![a-z])`,
  'gi',
);
/** All that may stand between such a word and its address. "Write to the council at" is about someone else. */
const LINKING_WORD =
  /^(\p{L}{1,2}|out|via|per|here|address|adresse|can|should|are|sent|welcome|please|just|directly|line|note|through|any|time)$/iu;
/** The words before it can give the address to someone else, or tell of a letter that was sent. */
const SOMEONE_ELSE =
  /\b(his|her|their|its|\w+['’]s|sent|wrote|got|received|(had|tried|decided|told me) to)( +[\w-]+){0,2} +$/i;
/** A quotation, or the head of a letter that the page reproduces. */
const QUOTED = /^\s*(>|(from|to|cc|bcc|sender|reply-to|return-path|message-id|author|signed-off-by):)/i;
const ABOUT_PAGE = /^(about|contact|kontakt)[\w-]{0,8}(\.\w+)?$/i;
const CONTEXT_CHARS = 100;

/** An address that stands alone is a signature only this near the end. */
const SIGNATURE_CHARS = 300;

const MAX_WAYS = 5;
/** A page with more lines or addresses to weigh than this is a directory of other people. */
const MAX_CANDIDATES = 4000;
const MAX_URL_CHARS = 300;

const known = new WeakMap<TextOrMenuPage, string[]>();

/** The ways to write to a page's author: mail, Misfin and guestbook links, then written addresses and contact pages. */
export function waysToSayHello(page: TextOrMenuPage): string[] {
  const ways = known.get(page) ?? search(page);
  known.set(page, ways);
  return [...ways];
}

function search(page: TextOrMenuPage): string[] {
  const [linked, written, pages] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let weighed = 0;
  for (const { entry, link, address } of candidatesIn(page)) {
    if (linked.size === MAX_WAYS || ++weighed > MAX_CANDIDATES) break;
    if (link && isWayToWrite(link)) linked.add(link.url);
    else if (link && isContactPage(link, page)) pages.add(link.url);
    const url = address && authorsAddress(address, entry, page);
    if (url) written.add(url);
  }
  return [...new Set([...linked, ...written, ...pages])].slice(0, MAX_WAYS);
}

/** Each line that has a hint, and then its links and its written addresses. */
function* candidatesIn(
  page: TextOrMenuPage,
): Generator<{ entry: PageEntry; link?: PageEntryLink; address?: RegExpExecArray }> {
  const entries =
    page.kind === 'menu'
      ? itemEntriesOf(page, 0, { title: MAY_HAVE_ONE, line: MAY_HAVE_ONE })
      : entriesOf(page, 0, MAY_HAVE_ONE);
  for (const entry of entries) {
    yield { entry };
    const links = entry.links().filter(({ url }) => url.length <= MAX_URL_CHARS);
    for (const link of links) yield { entry, link };
    // A link's label often repeats its address.
    if (links.some(isWayToWrite) || QUOTED.test(entry.text)) continue;
    for (const address of entry.text.matchAll(ADDRESS)) yield { entry, address };
  }
}

function isWayToWrite({ url, text }: PageEntryLink): boolean {
  // The host is left out: every relative link on guestbook.example would count.
  return /^(mailto|misfin):./i.test(url) || GUESTBOOK.test(`${url.replace(/^\w+:\/\/[^/]*/, '')} ${text ?? ''}`);
}

/** A file name counts only on the same host, since posts also link to other people's contact pages. */
function isContactPage({ url, text }: PageEntryLink, page: TextOrMenuPage): boolean {
  const isLabelled = text !== null && text.length < 60 && CONTACT_PAGE.test(text);
  if (!isLabelled && !CONTACT_PAGE.test(pageNameOf(url).slice(-60))) return false;
  const target = tryParseUrl(url);
  return target?.href !== page.url.href && (isLabelled || target?.host === page.url.host);
}

/**
 * The URL of an address, if it is likely to be the author's: the words before it offer it for writing to, it signs
 * the page, or it is on a front, about or contact page.
 */
function authorsAddress({ 0: address, index }: RegExpExecArray, entry: PageEntry, page: TextOrMenuPage): string | null {
  const before = entry.text.slice(Math.max(0, index - CONTEXT_CHARS), index);
  const after = entry.text.slice(index + address.length, index + address.length + CONTEXT_CHARS);
  if (DISGUISED.test(address) || RULED_OUT.test(address.slice(address.indexOf('@')) + after)) return null;

  const text = textOf(page);
  const above = text.slice(Math.max(0, entry.index - CONTEXT_CHARS), entry.index);
  const words = `${above}${before}`.replace(/\S*(:\/\/|@)\S*/g, '');
  const purpose = [...words.matchAll(PURPOSE)].at(-1);
  if (purpose?.groups?.other && !/\w.*\n\W*\w.*\n/s.test(words.slice(purpose.index))) return null;
  if (purpose && SOMEONE_ELSE.test(words.slice(0, purpose.index))) return null;
  if (purpose && isOffer(words, purpose)) return `${purpose.groups?.misfin ? 'misfin://' : 'mailto:'}${address}`;

  const isAlone = !/\w/.test(after) && /^\W*$|^[^<]{1,40}<$/.test(before);
  const isSignature = isAlone && text.length - entry.index < SIGNATURE_CHARS && !/@|:\s*$/.test(above);
  return !entry.isPreformatted && (isSignature || isAboutOwner(page.url)) ? `mailto:${address}` : null;
}

function isAboutOwner(url: SiteUrl): boolean {
  return isFrontPage(url) || ABOUT_PAGE.test(pageNameOf(url.path));
}

/** Whether a word such as "email" leads straight to the address at the end of `words`, or speaks of the author. */
function isOffer(words: string, purpose: RegExpExecArray): boolean {
  const between = words.slice(purpose.index + purpose[0].length).match(/\p{L}+/gu) ?? [];
  return (
    between.every((word) => LINKING_WORD.test(word)) || (between.length < 8 && /^(me|us)$/i.test(between[0] ?? ''))
  );
}
