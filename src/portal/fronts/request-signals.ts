import { parseRobots } from '../../formats/robots.js';
import type { SiteUrl } from '../../formats/url.js';
import { signalReader } from '../../serve/request-signals.js';
import type { RequestSignals } from '../../serve/surge-guard.js';
import { isForPrograms, ROBOTS_TXT, ROUTES, type Route } from '../routes.js';

/** A protocol's sign of a person: a prompt or a form in use, or a web browser's word that a link was followed. */
export type SignOfPerson = 'typing' | 'click' | null;
export type SignalReader = (url: SiteUrl, route: Route | null, sign: SignOfPerson) => RequestSignals;

/** There are no bot paths unless the operator names some, since the portal's own links lead a person to every page. */
export function portalSignals(botPaths?: readonly string[]): SignalReader {
  const groups = parseRobots(ROBOTS_TXT);
  const judge = signalReader(() => groups, botPaths);
  return (url, route, sign) => {
    // robots.txt keeps crawlers out of the API, not the programs that it is for.
    if (isForPrograms(route)) return {};
    // A job's page reloads itself.
    if (route?.route === 'job') return { isLight: true };
    const isLight = sign === 'click' || (route !== null && ROUTES[route.route].comesInBursts);
    const byHand =
      sign === 'click' || (sign === 'typing' && (route?.route === 'search' || route?.route === 'search-in'));
    return { ...judge(url), isLight, byHand };
  };
}
