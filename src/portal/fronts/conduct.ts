import { parseRobots } from '../../formats/robots.js';
import type { SiteUrl } from '../../formats/url.js';
import { conductJudge } from '../../serve/conduct.js';
import type { Conduct } from '../../serve/surge-guard.js';
import { type Place, ROBOTS_TXT } from '../routes.js';

/** `isTyped` is the protocol's sign that a person is at a prompt or a form. */
export type Judge = (url: SiteUrl, place: Place | null, isTyped: boolean) => Conduct;

/** A person opens these now and then, and a crawler for every result. */
const DEFAULT_BOT_PATHS: readonly string[] = ['/backlinks', '/raw'];

export function portalJudge(botPaths: readonly string[] = DEFAULT_BOT_PATHS): Judge {
  const groups = parseRobots(ROBOTS_TXT);
  const judge = conductJudge(() => groups, botPaths);
  return (url, place, isTyped) => {
    // A job's page reloads itself.
    if (place?.route === 'job') return {};
    return place?.route === 'search' && isTyped ? { byHand: true } : judge(url);
  };
}
