import { parseRobots } from '../../formats/robots.js';
import type { SiteUrl } from '../../formats/url.js';
import { signalReader } from '../../serve/request-signals.js';
import type { RequestSignals } from '../../serve/surge-guard.js';
import { ROBOTS_TXT, type Route } from '../routes.js';

/** `isTyped` is the protocol's sign that a person is at a prompt or a form. */
export type SignalReader = (url: SiteUrl, place: Route | null, isTyped: boolean) => RequestSignals;

/** A person opens these now and then, and a crawler for every result. */
const DEFAULT_BOT_PATHS: readonly string[] = ['/backlinks', '/raw'];

export function portalSignals(botPaths: readonly string[] = DEFAULT_BOT_PATHS): SignalReader {
  const groups = parseRobots(ROBOTS_TXT);
  const judge = signalReader(() => groups, botPaths);
  return (url, place, isTyped) => {
    // A job's page reloads itself.
    if (place?.route === 'job') return {};
    return place?.route === 'search' && isTyped ? { byHand: true } : judge(url);
  };
}
