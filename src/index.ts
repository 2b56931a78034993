// The library: a reader that goes through the same gate as the commands, and the parsers beneath it.

import { createCore, type Surroundings } from './gate/core.js';
import { withLibraryRules } from './library/rules/watch-rules.js';
import { Reader } from './reader/reader.js';
import { loadSettings, type SettingOverrides } from './settings/settings.js';

export type { ErrorCode } from './errors/codes.js';
export { PorchlightError } from './errors/error.js';
export type { Log } from './errors/log.js';
export { decodeText } from './formats/charset.js';
export { cleanBody } from './formats/clean-text.js';
export type { Feed, FeedEntry } from './formats/feed.js';
export { parseGemtextFeed, parseMenuFeed, parseTwtxt } from './formats/feed-lines.js';
export { parseXmlFeed } from './formats/feed-xml.js';
export { type GeminiHeader, parseGeminiHeader } from './formats/gemini-header.js';
export type { GeminiUrl } from './formats/gemini-url.js';
export { type GemtextLine, parseGemtext } from './formats/gemtext.js';
export { type MenuItem, parseGopherMenu } from './formats/gopher-menu.js';
export type { GopherUrl } from './formats/gopher-url.js';
export { type GophermapLine, parseGophermap } from './formats/gophermap.js';
export { type MediaType, parseMediaType } from './formats/media-type.js';
export { resolveLink } from './formats/resolve-link.js';
export { parseRobots, type RobotsGroup } from './formats/robots.js';
export { parseUrl, type SiteUrl } from './formats/url.js';
export type { Clock } from './gate/clock.js';
export type { Surroundings } from './gate/core.js';
export type { FeedResult } from './page/results/feed.js';
export type { FetchResult, GeminiResult, GopherResult } from './page/results/fetch.js';
export type { FeedRequest } from './reader/feed.js';
export type { BatchRequest, CallOptions, FetchRequest } from './reader/reader.js';
export type { SettingOverrides } from './settings/settings.js';

export interface PorchlightReader extends Pick<Reader, 'fetch' | 'fetchMany' | 'feed'> {
  /** Closes the state database. */
  close(): Promise<void>;
}

/** A reader that shares pins, identities and pacing with the commands. What `settings` leaves out comes from the environment. */
export function createReader(settings: SettingOverrides = {}, surroundings: Surroundings = {}): PorchlightReader {
  const core = withLibraryRules(createCore(loadSettings(process.env, settings), surroundings));
  const reader = new Reader(core);
  return {
    fetch: reader.fetch.bind(reader),
    fetchMany: reader.fetchMany.bind(reader),
    feed: reader.feed.bind(reader),
    close: core.close,
  };
}
