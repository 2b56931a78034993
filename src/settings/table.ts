import { LOG_LEVELS } from '../errors/log.js';
import { allowList, choice, concealedText, decimal, flag, integer, list, type ValuesOf } from './kinds.js';
import { LIBRARY_SETTINGS } from './library.js';

export const VIEWS = ['lines', 'full', 'text', 'outline', 'links'] as const;
export type View = (typeof VIEWS)[number];

const matching = (pattern: RegExp) => (text: string) => (pattern.test(text) ? text.toLowerCase() : undefined);
const hostName = matching(/^([^\s/:*@[\]"']+|\[?[\da-f.]*:[\da-f.]*:[\da-f:.]*\]?)$/i);
const mediaRange = matching(/^[\w.+-]+\/([\w.+-]+|\*)$/);

export const PROTOCOL_SETTINGS = {
  maxResponseSize: integer(1_048_576, 1024, 104_857_600, 'The most bytes read of one reply.'),
  timeoutSeconds: decimal(30, 0.001, 300, 'One deadline for DNS, robots.txt, waiting, connecting and reading.'),
  cacheEnabled: flag(true, 'Keep pages in memory.'),
  cacheTtlSeconds: integer(300, 0, 86_400, 'How long a page is kept. 0 turns the cache off.'),
  maxCacheEntries: integer(1000, 1, 100_000, 'The most pages kept.'),
  allowedHosts: allowList('host names', hostName, 'If set, the only hosts that may be asked.'),
  allowedPorts: allowList('ports', integer(0, 1, 65_535, '').parse, 'If set, the only ports that may be asked.'),
  allowLocalHosts: flag(false, 'Allow loopback and private addresses.'),
  maxRenderedChars: integer(
    50_000,
    0,
    10_485_760,
    'The characters in one window of a page. 0 is no limit. If set, it overrides the default MAX_RESULT_CHARS.',
  ),
  requestsPerMinute: decimal(60, 0, 6000, 'The ceiling for one host. 0 turns pacing off.'),
  maxConcurrentRequests: integer(5, 0, 1000, 'Requests in flight to one host. 0 is no limit.'),
  respectRobotsTxt: flag(true, 'Obey robots.txt in the live reader. All else always does.'),
  robotsCacheTtlSeconds: integer(86_400, 0, 604_800, 'How long a robots.txt is trusted before it is read again.'),
  robotsHonorAiTokens: flag(true, 'In the live reader, also obey rules written for AI crawlers.'),
  robotsFailureBackoffSeconds: decimal(60, 0, 3600, 'How long to leave a site alone after its robots.txt failed.'),
} as const;

export const GOPHER_SETTINGS = {
  maxSelectorLength: integer(1024, 1, 65_536, 'The longest selector, in bytes.'),
  maxSearchLength: integer(256, 1, 4096, 'The longest search, in characters.'),
  maxMenuItems: integer(1000, 0, 1_000_000, 'The items in one window of a menu. 0 is no limit.'),
} as const;

export const GEMINI_SETTINGS = {
  tofuEnabled: flag(true, "Pin each server's certificate at first contact."),
  tofuRejectExpired: flag(false, 'Refuse an expired server certificate, instead of warning.'),
  tofuStoragePath: concealedText('a file', "gopher-mcp's pin file, imported once. `state.db` is kept beside it."),
  clientCertsEnabled: flag(true, 'Use identities (client certificates).'),
  clientCertsStoragePath: concealedText('a folder', "gopher-mcp's identity folder, imported once."),
  deniedMimeTypes: list('media types such as image/*', mediaRange, 'Media types that the reader refuses.'),
} as const;

export const GENERAL_SETTINGS = {
  dataDir: concealedText('a folder', 'Where `state.db` and `library.db` are kept.'),
  databaseUrl: concealedText(
    'a postgres:// URL',
    'Keep pacing, holds, pins, identities and followed URLs in PostgreSQL.',
    /^postgres(ql)?:\/\/\S*$/,
  ),
  defaultView: choice<View>('lines', VIEWS, 'The view of a fetch that names none.'),
  followRedirects: flag(false, 'Follow redirects within a site when a fetch does not say whether to.'),
  maxResultChars: integer(
    36_000,
    0,
    104_857_600,
    "The most bytes of UTF-8 in an MCP tool's result, with 5 tokens allowed for each 9. 0 is no limit. If set, it also replaces the lower limit that some clients get.",
  ),
  maxCacheBytes: integer(
    33_554_432,
    65_536,
    4_294_967_296,
    "The memory for each protocol's cache. One reply of the largest size always fits.",
  ),
  httpToken: concealedText(
    'printable ASCII with no spaces',
    'The bearer token that HTTP clients must send.',
    /^[!-~]+$/,
  ),
  logLevel: choice('INFO', LOG_LEVELS, 'The least that is logged.'),
  structuredLogging: flag(true, "Write the MCP server's log as JSON lines."),
  logFilePath: concealedText('a file', 'Append the log here, as well as to stderr.'),
} as const;

/** Every setting. Its variable is a section's prefix and its key in capitals; the first prefix wins. */
export const SECTIONS = {
  gopher: { prefixes: ['GOPHER_'], table: { ...PROTOCOL_SETTINGS, ...GOPHER_SETTINGS } },
  gemini: { prefixes: ['GEMINI_'], table: { ...PROTOCOL_SETTINGS, ...GEMINI_SETTINGS } },
  general: { prefixes: ['PORCHLIGHT_', 'GOPHER_MCP_'], table: GENERAL_SETTINGS },
  library: { prefixes: ['PORCHLIGHT_'], table: LIBRARY_SETTINGS },
} as const;

export type SettingValues = { readonly [Name in keyof typeof SECTIONS]: ValuesOf<(typeof SECTIONS)[Name]['table']> };
export type ProtocolSettings = ValuesOf<typeof PROTOCOL_SETTINGS>;

export function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}
