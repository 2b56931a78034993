// Chooses what a page or a site is called. It reads no page, so it can be asked again whenever the links change.
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { decodeToText } from '../../formats/percent.js';
import type { SiteUrl } from '../../formats/url.js';

/**
 * `stated`: the page names itself, in front matter or a heading at its top. `likely`: a line is set apart as titles
 * are. `guess`: it is only the first line that could be one.
 */
export type TitleConfidence = 'stated' | 'likely' | 'guess';

/** What a page offers as its title. Both values are meant to be stored. */
export interface OwnTitle {
  readonly title: string | null;
  readonly titleConfidence: TitleConfidence;
}

export interface TitleSources extends OwnTitle {
  readonly url: SiteUrl;
  /** The labels of links to the page, as written, one for each link. They are not needed for a `stated` title. */
  readonly labels: readonly string[];
}

const MAX_TITLE_LENGTH = 120;

/** The best of a page's own title, the labels of the links to it, and its file name. */
export function chooseTitle({ url, title, titleConfidence, labels }: TitleSources): string {
  const name = decodeToText(url.path.split('/').filter(Boolean).at(-1) ?? '');
  const best = (titleConfidence === 'guess' ? (labels[0] ?? title) : title) ?? name;
  return shorten(cleanLine(best).replace(/\s+/g, ' ').trim(), MAX_TITLE_LENGTH) || url.host;
}

/** A site's name, from its front page and the labels of the links to that. Null if they give none. */
export function chooseSiteName(frontPage: TitleSources): string | null {
  const name = chooseTitle(frontPage);
  return name === frontPage.url.host ? null : name;
}
