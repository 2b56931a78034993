import { homedir } from 'node:os';
import path from 'node:path';
import type { SettingValues } from './table.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where things are on disk. */
export interface Places {
  readonly dataDir: string;
  readonly stateFile: string;
  readonly libraryFile: string;
  readonly logFile: string | null;
  /** Where gopher-mcp may have left its files. The first that exists is the one it used. */
  readonly gopherMcpPinFiles: readonly string[];
  readonly gopherMcpIdentityFolders: readonly string[];
}

export function placesFor(values: SettingValues, env: Environment, platform: string = process.platform): Places {
  const paths = platform === 'win32' ? path.win32 : path.posix;
  const home = (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
  // MCP clients start a server with no shell, so nothing else would expand "~".
  const absolute = (given: string): string => paths.resolve(given.replace(/^~(?=$|[\\/])/, () => home));
  const userData = userDataFolder(env, platform, home, paths);
  const gopherMcp = (given: string | null, name: string): string[] =>
    given ? [absolute(given)] : [paths.join(home, '.gemini', name), paths.join(userData, 'gopher-mcp', name)];

  const { dataDir: chosen, logFilePath } = values.general;
  const { tofuStoragePath, clientCertsStoragePath } = values.gemini;
  const dataDir = chosen ? absolute(chosen) : paths.join(userData, 'porchlight');
  const stateDir = tofuStoragePath && !chosen ? paths.dirname(absolute(tofuStoragePath)) : dataDir;
  return {
    dataDir,
    stateFile: paths.join(stateDir, 'state.db'),
    libraryFile: paths.join(dataDir, 'library.db'),
    logFile: logFilePath && absolute(logFilePath),
    gopherMcpPinFiles: gopherMcp(tofuStoragePath, 'tofu.json'),
    gopherMcpIdentityFolders: gopherMcp(clientCertsStoragePath, 'certs'),
  };
}

function userDataFolder(env: Environment, platform: string, home: string, paths: path.PlatformPath): string {
  if (env.XDG_DATA_HOME && paths.isAbsolute(env.XDG_DATA_HOME)) return env.XDG_DATA_HOME;
  if (platform === 'darwin') return paths.join(home, 'Library', 'Application Support');
  if (platform === 'win32') return env.LOCALAPPDATA || env.APPDATA || paths.join(home, 'AppData', 'Local');
  return paths.join(home, '.local', 'share');
}
