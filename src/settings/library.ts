import { decimal, integer, type Setting } from './kinds.js';

const MIB = 2 ** 20;
const CENTURY_DAYS = 36_500;

const PORTAL_URL = /^gemini:\/\/(?:[^\s/?#@:[\]]+|\[[\da-f:.]+\])(?::\d{1,5})?\/?$/i;

const portal: Setting<string | null> = {
  default: null,
  about: 'A portal that `library_search` and `archive_fetch` ask when the local library has no answer.',
  expects: "a portal's front page, such as gemini://example.org/",
  parse: (text) => (PORTAL_URL.test(text) ? text : undefined),
};

/** Settings of the search index and the archive. Each is `PORCHLIGHT_` and its name in capitals. */
export const LIBRARY_SETTINGS = {
  portal,
  archiveMaxSize: integer(10 * MIB, 1024, 100 * MIB, 'The largest body that the archive keeps, in bytes.'),
  missingRetentionDays: decimal(30, 0, CENTURY_DAYS, 'How long copies stay after a living site says "not found".'),
  unreachableSearchDays: decimal(30, 0, CENTURY_DAYS, 'How long a site that cannot be reached stays in search.'),
  unreachableRetentionDays: decimal(730, 0, CENTURY_DAYS, 'How long the copies of such a site stay.'),
  recheckIntervalHours: decimal(24, 0, 8760, 'How often the portal runs `recheck`. 0 is never.'),
  recheckPages: integer(
    20,
    0,
    100_000,
    'How many held pages of each site `recheck` asks for, to see if they are gone.',
  ),
  indexMaxPackedSize: integer(256 * MIB, 1024, 256 * MIB, 'The largest self-index, in bytes as it is sent.'),
  indexMaxUnpackedSize: integer(2048 * MIB, 1024, 2048 * MIB, 'The largest self-index, in bytes once unpacked.'),
  indexTimeoutSeconds: decimal(1800, 0.001, 86_400, 'The deadline for downloading one self-index.'),
  submitSiteQuota: integer(64 * MIB, 0, 2 ** 40, "The unpacked bytes that one host's owners may submit at the portal."),
  submitTotalQuota: integer(
    4096 * MIB,
    0,
    2 ** 50,
    'The unpacked bytes of all self-indexes, past which the portal takes no more.',
  ),
  crawlMaxPages: integer(10_000, 1, 100_000_000, 'The most requests that one crawl makes to a host that was named.'),
  crawlMaxDiscoveredPages: integer(500, 1, 100_000_000, 'The most that it makes to a host that it discovered.'),
  crawlMaxDiscoveredSites: integer(1000, 0, 1_000_000, 'The most sites that one crawl discovers, over all its runs.'),
  crawlMaxSockets: integer(64, 1, 1000, 'The most requests that a crawl has in flight at once.'),
} as const;
