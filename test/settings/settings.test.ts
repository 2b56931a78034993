import { expect, test } from 'vitest';
import { placesFor } from '../../src/settings/places.js';
import { loadSettings } from '../../src/settings/settings.js';

test("gopher-mcp's variables are read in any case and in all their forms", () => {
  const { gopher, gemini, general } = loadSettings({
    gopher_timeout_seconds: ' 2.5 ',
    GOPHER_CACHE_ENABLED: 'Off',
    GOPHER_ALLOWED_PORTS: '[70, 7070]',
    GEMINI_ALLOWED_HOSTS: 'a.example, [::1],',
    GEMINI_DENIED_MIME_TYPES: '',
    GOPHER_MCP_LOG_LEVEL: 'debug',
    GOPHER_MCP_STRUCTURED_LOGGING: '1',
    PORCHLIGHT_STRUCTURED_LOGGING: 'no',
  });
  expect(gopher).toMatchObject({
    timeoutSeconds: 2.5,
    cacheEnabled: false,
    allowedPorts: [70, 7070],
    allowedHosts: null,
  });
  expect(gemini).toMatchObject({ timeoutSeconds: 30, allowedHosts: ['a.example', '[::1]'], deniedMimeTypes: null });
  expect(general).toMatchObject({ logLevel: 'DEBUG', structuredLogging: false });
});

test('an empty list of denied types denies nothing', () => {
  expect(loadSettings({ GEMINI_DENIED_MIME_TYPES: '[]' }).gemini.deniedMimeTypes).toEqual([]);
});

test.each([
  ['GEMINI_TIMEOUT_SECONDS', '0'],
  ['GEMINI_TIMEOUT_SECONDS', '1.2.3'],
  ['GOPHER_MAX_RESPONSE_SIZE', '1023'],
  ['GOPHER_MAX_MENU_ITEMS', '1.5'],
  ['GEMINI_TOFU_ENABLED', 'maybe'],
  ['GEMINI_ALLOWED_HOSTS', ' , '],
  ['GEMINI_ALLOWED_HOSTS', '[]'],
  ['GEMINI_ALLOWED_HOSTS', 'gemini://a.example/'],
  ['GOPHER_ALLOWED_PORTS', '70,0'],
  ['PORCHLIGHT_DEFAULT_VIEW', 'pretty\nplease'],
])('%s=%j is refused in one line that names it', (name, value) => {
  expect(() => loadSettings({ [name]: value })).toThrow(new RegExp(`^${name} must be [^\\n]+$`));
});

test('a secret is not repeated in its error', () => {
  expect(() => loadSettings({ PORCHLIGHT_DATABASE_URL: 'mysql://me:sesame@db' })).toThrow(
    /^(?!.*sesame)PORCHLIGHT_DATABASE_URL/,
  );
});

test('overrides beat variables, and are checked like them', () => {
  expect(loadSettings({ GEMINI_TIMEOUT_SECONDS: '5' }, { gemini: { timeoutSeconds: 9 } }).gemini.timeoutSeconds).toBe(
    9,
  );
  expect(() => loadSettings({}, { gemini: { timeoutSeconds: -1 } })).toThrow(/gemini.timeoutSeconds must be/);
  expect(() => loadSettings({}, { gemini: { timeout: 1 } })).toThrow(/no setting gemini.timeout/);
});

test.each([
  ['linux', { HOME: '/h' }, '/h/.local/share/porchlight/state.db'],
  ['linux', { HOME: '/h', XDG_DATA_HOME: 'relative' }, '/h/.local/share/porchlight/state.db'],
  ['darwin', { HOME: '/h' }, '/h/Library/Application Support/porchlight/state.db'],
  ['darwin', { HOME: '/h', XDG_DATA_HOME: '/x' }, '/x/porchlight/state.db'],
  ['win32', { USERPROFILE: 'C:\\h', LOCALAPPDATA: 'C:\\l' }, 'C:\\l\\porchlight\\state.db'],
  ['linux', { HOME: '/h', GEMINI_TOFU_STORAGE_PATH: '~/pins/tofu.json' }, '/h/pins/state.db'],
  ['linux', { HOME: '/h', GEMINI_TOFU_STORAGE_PATH: '/pins/tofu.json', PORCHLIGHT_DATA_DIR: '/d' }, '/d/state.db'],
])('on %s with %j the state is at %s', (platform, env, file) => {
  expect(placesFor(loadSettings(env), env, platform).stateFile).toBe(file);
});

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: these are the placeholders that clients leave
test.each([
  '${HOME}/x',
  '${userHome}${/}x',
  '${env:PLACE}/x',
  '${UNSET:-/home/ash}/x',
  '$HOME/x',
  '%PLACE%/x',
  '{{ HOME }}/x',
  '$env:Place/x',
  '/home/$USER/x',
])('the placeholder in %s is filled in', (text) => {
  const { general } = loadSettings({ HOME: '/home/ash', PLACE: '/home/ash', USER: 'ash', PORCHLIGHT_DATA_DIR: text });
  expect(general.dataDir).toBe('/home/ash/x');
});

test.each([
  ['PORCHLIGHT_DATA_DIR', '${user_config.data_dir}'],
  ['PORCHLIGHT_DATA_DIR', '%APPDATA%\\porchlight'],
  ['PORCHLIGHT_DATA_DIR', 'C:\\Users\\%USERNAME%\\porchlight'],
  ['PORCHLIGHT_HTTP_TOKEN', '{{token}}'],
  ['PORCHLIGHT_HTTP_TOKEN', '${input:token}'],
  ['PORCHLIGHT_HTTP_TOKEN', '${PORCHLIGHT_HTTP_TOKEN}'],
  ['GEMINI_ALLOWED_HOSTS', '${HOSTS}'],
])('%s=%s is refused', (name, text) => {
  expect(() => loadSettings({ [name]: text })).toThrow(`${name} still holds the placeholder`);
});
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: as above

test('the signs in a password are no placeholder', () => {
  const url = 'postgres://ash:$AB%C3%A9@db/x';
  expect(loadSettings({ PORCHLIGHT_DATABASE_URL: url }).general.databaseUrl).toBe(url);
});
