// What asking for a URL may do besides reading it. Only whole segments count, so a post about voting is no vote.
import { originOf, type SiteUrl } from './url.js';

const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.replaceAll(' ', '|')})$`, 'i');

/** Nobody calls a page this. */
const CERTAIN =
  'delete (?:log|sign)[-_]?(?:out|off) (?:up|down)vote ' +
  'un(?:like|vote|follow|subscribe|mute|block|react|pin|star|boost|ban|equip)';
/** What a visitor does to a post or a person. */
const SOCIAL = '(?:dis)?like vote follow subscribe reply mute remove';
/** Ordinary words, which act only where something else shows that a program answers. */
const POSSIBLE =
  'edit submit notify move flag add clear reset react thanks? ban approve publish join leave buy purchase sell ' +
  'confirm cancel toggle send save equip remind';
/** These are as often nouns, as in /report/2023, so they count only for a visitor who is signed in. */
const SIGNED_IN =
  'report block (?:un)?lock pin accept reject dismiss enable disable boost repost star favou?rite bookmark ' +
  'claim tribute del destroy erase purge deactivate revoke undo retweet reblog un(?:publish|save|hide|favou?rite)';
/** These name a section, as in /archive/2023, unless they follow the thing that they are done to. */
const AFTER_ID_VERB = anyOf('archive close reopen hide share rate choose restore');
const [CERTAIN_VERB, SOCIAL_VERB] = [anyOf(CERTAIN), anyOf(SOCIAL)];
const VERB = anyOf(`${CERTAIN} ${SOCIAL} ${POSSIBLE}`);
const SIGNED_IN_VERB = anyOf(`${CERTAIN} ${SOCIAL} ${POSSIBLE} ${SIGNED_IN}`);
/** As in /delete-account and /mark-all-read. A longer name is a title. */
const COMMAND = /^(?:delete|remove|toggle|clear|mark(?=.*read$))(?:[-_][a-z]+){1,2}$/i;
/** What players do to a plant in Astrobotany. Without the thing that they are done to, these words are topics. */
const TENDING = /^\/app\/.+\/(?:water|harvest|fertili[sz]e|shake)\/?$/i;
const VERB_PARAMETER = /^(?:action|do|cmd|op|a)$/i;

const SCRIPT = /^(.*?(?:^|\/)(?:cgi-bin|cgi|scgi|fcgi)\/)|^(.*?\.(?:cgi|dcgi|scgi|fcgi))(?=$|[/?])/i;
const SCRIPT_EXTENSION = /\.(?:[dsf]?cgi|php|py|pl|rb|lua|sh)$/i;
const FILE_EXTENSION = /\.[a-z][a-z\d]{1,5}$/i;
const ID = /^(?:\d+|(?=\D*\d)(?:[\da-f-]{8,}|[a-z\d]{10,}))$/i;
const DATE_FOLDERS = /\/(?:19|20)\d\d[/-]\d\d\b/;

/** Some servers give a page's feed at such a query. */
const FEED_QUERY = /^(?:(?:format|type|view|feed)=)?(?:feed|atom|rss|tinylog|twtxt)$/i;
const FORM_NAME = anyOf(
  'search find query (?:log|sign)[-_]?(?:in|up) sign register new create compose write comment edit submit add',
);
const FORM_LABEL =
  /^\W*(?:(?:\S+ )?search|log ?(?:in|out)|sign|submit|add|create|write|post|edit|delete|new (?:post|entry))\b/i;

/** Where a query is likely to be published. */
const POSTING_NAME = anyOf('post say reply message guestbook');

const PAGE_NUMBER = /^(?:p|pg|page|offset)=\d+$/i;
const CURSOR_NAME = /^(?:start|skip|before|after|since|until|cursor|(?:max|min)_id)=/i;
const PAGING_WORD = anyOf(
  'next prev previous older newer earlier later more page weiter seite nächste ältere suivante? siguiente ' +
    'p[aá]gina próxima prossima successiva volgende nästa seuraava następna strona далее дальше следующая страница',
);
/** An arrow alone, or "next page" in a script that has no spaces. */
const PAGING_SIGN = /^[<>«»‹›←→⬅➡◀▶⏩⏪]+\ufe0f?$|[次前](?:のページ|へ)|[上下]一[页頁]|다음|이전/;
/** Another listing is entered at its start. A larger number there may be the answer to a prompt, such as a price. */
const FIRST_PAGES = /^[0-2]$/;
/** A number or a cursor, under any name. */
const POSITION = /^(?:\w+=)?(?=\D*\d)[\w.:-]+$/;

/**
 * Whether asking for the URL may change something on its site, as /post/12/like and /logout do. An identity shows that
 * a program answers, so for a visitor who is signed in an ordinary verb is enough, as in /notifications/clear.
 */
export function isActionLink(url: SiteUrl, { isSignedIn = false } = {}): boolean {
  if (actionPrefix(url) !== null) return true;
  if (!isSignedIn || DATE_FOLDERS.test(url.path)) return false;
  const names = url.path.split('/').map(nameIn);
  // A file may be what is acted on, as in /delete/notes.txt.
  if (namesFile(url.path)) return names.some(isSureVerb);
  const followsId = (name: string, at: number): boolean => AFTER_ID_VERB.test(name) && ID.test(names[at - 1] ?? '');
  return names.some((name, at) => SIGNED_IN_VERB.test(name) || COMMAND.test(name) || followsId(name, at));
}

/**
 * Whether a link with a query only leads to more of the listing at `from`. Other visitors write links on a board too,
 * so a label is never enough: all that the query adds must be a position.
 */
export function isPagingLink(link: SiteUrl, label: string, from: SiteUrl): boolean {
  if (link.query === null || link.href === from.href || originOf(link) !== originOf(from)) return false;
  if (isActionLink(link, { isSignedIn: true })) return false;
  const isSameListing = listingOf(link) === listingOf(from);
  const name = lastNameOf({ path: listingOf(link) });
  if (!isSameListing && (FORM_NAME.test(name) || POSTING_NAME.test(name))) return false;

  const isLabelled = PAGING_SIGN.test(label) || label.split(/\P{L}+/u).some((word) => PAGING_WORD.test(word));
  const repeated = isSameListing ? (from.query?.split('&') ?? []) : [];
  const added = link.query.split('&').filter((parameter) => !repeated.includes(parameter));
  // As from /search?pears to /search/2?pears.
  if (added.length === 0) return isLabelled;
  return added.every((parameter) => {
    if (PAGE_NUMBER.test(parameter)) return true;
    const isNamed = CURSOR_NAME.test(parameter) && POSITION.test(parameter);
    if (isSameListing) return isNamed || (isLabelled && POSITION.test(parameter));
    return isLabelled && (isNamed || FIRST_PAGES.test(parameter));
  });
}

/** What robots.txt should bar to cover an action link and its like. Null for any other URL. */
export function actionPrefix(url: SiteUrl): string | null {
  const { path, query } = pathAndQueryOf(url);
  if (query !== null && queryActs(query)) return `${path}?`;
  if (query === null && namesFile(path)) return null;
  if (TENDING.test(path)) return path;
  const segments = path.replace(/\/$/, '').split('/');
  const at = segments.findIndex((_, index) => segmentActs(url, segments, index, query !== null));
  if (at < 0) return null;
  const beforeId = ID.test(segments[at - 1] ?? '') ? `${segments.slice(0, at - 1).join('/')}/` : '/';
  // Barring "/" would bar the whole site.
  return beforeId === '/' ? segments.slice(0, at + 1).join('/') : beforeId;
}

/** The folder or file of the script that answers the URL, or null if its name shows none. */
export function scriptPrefix({ path }: Pick<SiteUrl, 'path'>): string | null {
  const [, folder, file] = (/cgi/i.test(path) && SCRIPT.exec(path)) || [];
  return folder ?? file ?? null;
}

/** Whether the URL is a search, or carries what may be the answer to a prompt. */
export function isQuestion(url: SiteUrl): boolean {
  if (url.scheme === 'gopher') return url.type === '7' || url.query !== null;
  return url.query !== null && !asksForFeed(url);
}

export function asksForFeed({ query }: SiteUrl): boolean {
  return query !== null && FEED_QUERY.test(query);
}

/**
 * Whether a link may be opened on a guess, with nobody having asked for it. It does not act, carries no words, and
 * leads to no script, search or form.
 */
export function isPlainLink(url: SiteUrl, label = ''): boolean {
  if (isQuestion(url) || url.path.includes('%3F') || scriptPrefix(url) !== null || isActionLink(url)) return false;
  if (namesFile(url.path)) return true;
  return !FORM_NAME.test(lastNameOf(url)) && !url.path.endsWith('/search/') && !FORM_LABEL.test(label);
}

/** On Gopher a script's arguments follow a `?` in the selector. */
function pathAndQueryOf({ scheme, path, query }: SiteUrl): Pick<SiteUrl, 'path' | 'query'> {
  const mark = scheme === 'gopher' ? path.indexOf('%3F') : -1;
  return mark < 0 ? { path, query } : { path: path.slice(0, mark), query: path.slice(mark + '%3F'.length) };
}

/** The path, without a page number at its end. */
function listingOf({ path }: SiteUrl): string {
  return path.replace(/\/\d*$/, '');
}

function lastNameOf({ path }: Pick<SiteUrl, 'path'>): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(SCRIPT_EXTENSION, '');
}

/** Programs also join words as in `deletePost`, which is read as `delete-Post`. */
function nameIn(segment: string): string {
  const name = segment.replace(SCRIPT_EXTENSION, '');
  const isJoined = /^[a-z]+(?:[A-Z][a-z]+)+$/.test(name) && !SIGNED_IN_VERB.test(name);
  return isJoined ? name.replace(/[A-Z]/g, '-$&') : name;
}

function namesFile(path: string): boolean {
  return FILE_EXTENSION.test(path) && !SCRIPT_EXTENSION.test(path);
}

function queryActs(query: string): boolean {
  return query.split(/[&;]/).some((parameter) => {
    const [name = '', value] = parameter.split('=');
    if (value === undefined) return CERTAIN_VERB.test(name);
    return VERB.test(VERB_PARAMETER.test(name) ? value : name);
  });
}

function segmentActs(url: SiteUrl, segments: readonly string[], at: number, hasQuery: boolean): boolean {
  const name = nameIn(segments[at] ?? '');
  const isLast = at === segments.length - 1;
  const takesArgument = isLast ? hasQuery : ID.test(segments[at + 1] ?? '');
  // As in /delete-post/5. A longer name is a title.
  if (!VERB.test(name)) return takesArgument && /^[a-z]+[-_][a-z]+$/i.test(name) && name.split(/[-_]/).some(isSureVerb);
  if (takesArgument || CERTAIN_VERB.test(name)) return true;
  if (DATE_FOLDERS.test(url.path)) return false;
  const isProgram = scriptPrefix(url) !== null || SCRIPT_EXTENSION.test(url.path) || segments.includes('app');
  if (isLast && (isProgram || ID.test(segments[at - 1] ?? ''))) return true;
  // Any folder's name may end a Gopher selector, where on Gemini a slash would follow it.
  return url.scheme === 'gemini' && !url.path.endsWith('/') && SOCIAL_VERB.test(name);
}

function isSureVerb(word: string): boolean {
  return CERTAIN_VERB.test(word) || SOCIAL_VERB.test(word);
}
