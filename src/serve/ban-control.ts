// How the owner sees and lifts bans. Each running server has a socket in the data folder, where it takes one line of
// JSON and answers with its bans. So an address that the owner names is never written to disk.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import net from 'node:net';
import { basename, dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { PorchlightError } from '../errors/error.js';
import { fileError, systemCode } from '../errors/system.js';
import { connectToOwnServer } from '../wire/own-server.js';
import { BanFile, banFilePath } from './ban-file.js';
import { readLine, sendAndClose } from './exchange.js';
import type { Ban, SurgeGuard } from './surge-guard.js';

export interface BanCommand {
  readonly action: 'list' | 'lift';
  /** The address whose ban to lift. Without one, all are lifted. */
  readonly address?: string;
}

export interface BanCommandResult {
  /** The bans that were listed or lifted. */
  readonly bans: readonly Ban[];
  /** How many running servers took part. */
  readonly servers: number;
}

const IS_WINDOWS = process.platform === 'win32';
/** The limit of macOS, which is the lowest. Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;
const MAX_COMMAND_BYTES = 256;
const TIMEOUT_MS = 10_000;

const socketFolder = (dataDir: string): string => join(dataDir, 'run');

/** Windows has named pipes in place of sockets. An empty file then tells the pipe's name. */
const socketPath = (file: string): string => (IS_WINDOWS ? `\\\\.\\pipe\\porchlight-${basename(file)}` : file);

/** Takes commands for one running server. Gives the function that stops it. */
export async function listenForBanCommands(dataDir: string, guard: SurgeGuard): Promise<() => Promise<void>> {
  const file = join(socketFolder(dataDir), randomBytes(4).toString('hex'));
  if (Buffer.byteLength(socketPath(file)) > MAX_SOCKET_PATH_BYTES) {
    throw new PorchlightError('FILE_ERROR', "The data folder's path is too long for a socket.", { location: dataDir });
  }
  const server = net.createServer((socket) => {
    socket.on('error', () => socket.destroy()).setTimeout(TIMEOUT_MS, () => socket.destroy());
    readLine(socket, MAX_COMMAND_BYTES, (line) => {
      try {
        const { action, address }: BanCommand = JSON.parse(String(line));
        sendAndClose(socket, JSON.stringify(action === 'lift' ? guard.lift(address) : guard.bans()));
      } catch {
        socket.destroy();
      }
    });
  });
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  if (IS_WINDOWS) await writeFile(file, '');
  await once(server.listen(socketPath(file)), 'listening');
  // A connection that cannot be accepted fails for its sender, and is no reason to stop serving.
  server.on('error', () => {});
  return async () => {
    server.close();
    await rm(file, { force: true });
  };
}

/** Carries out a command in every server that runs on this data folder, and on the bans that are kept there. */
export async function runBanCommand(dataDir: string, command: BanCommand, now: number): Promise<BanCommandResult> {
  const folder = socketFolder(dataDir);
  const names = await readdir(folder).catch((error) =>
    systemCode(error) === 'ENOENT' ? [] : Promise.reject(fileError(error, folder)),
  );
  const replies = await Promise.all(names.map((name) => askServer(join(folder, name), command)));
  const live = replies.filter((reply) => reply !== null);
  // A kept ban is both in the file and in its server, under one name.
  const all = [...askFile(dataDir, command, now), ...live.flat()].sort((a, b) => a.endsAt - b.endsAt);
  return { bans: [...new Map(all.map((ban) => [ban.name, ban])).values()], servers: live.length };
}

/** Null if the server is gone. One that was killed leaves its socket behind. */
async function askServer(file: string, command: BanCommand): Promise<Ban[] | null> {
  const socket = connectToOwnServer({ path: socketPath(file) });
  socket.setTimeout(TIMEOUT_MS, () => socket.destroy()).write(`${JSON.stringify(command)}\n`);
  try {
    return (await json(socket)) as Ban[];
  } catch (cause) {
    if (systemCode(cause) === 'EACCES') throw fileError(cause, file);
    if (!['ECONNREFUSED', 'ENOENT'].includes(systemCode(cause))) {
      const nextStep = 'Try again. If it still does not answer, restart it.';
      throw new PorchlightError('FILE_ERROR', 'A running server did not answer.', { nextStep, location: file, cause });
    }
    await rm(file, { force: true });
    return null;
  }
}

function askFile(dataDir: string, { action, address }: BanCommand, now: number): Ban[] {
  if (!existsSync(banFilePath(dataDir))) return [];
  const file = new BanFile(dataDir);
  try {
    return action === 'lift' ? file.lift(now, address) : file.bans(now);
  } finally {
    file.close();
  }
}
