import { escapeUTF8 } from 'entities/escape';
import { type GopherUrl, gopherUrl } from '../formats/gopher-url.js';
import type { Endpoint } from '../formats/host.js';
import { counted } from '../formats/quantities.js';
import type { Caller, ConnectionLimiter } from './connection-limiter.js';
import { logFault, type ResponseBody, readLine, type Service, sendAndClose } from './exchange.js';
import { errorMenu, MENU_END } from './menu.js';
import type { BanNotice } from './surge-guard.js';

/** The request's `host` and `port` are those to write in menus. Its `type` is always 1, since clients send none. */
export type GopherService = Service<GopherUrl, ResponseBody>;

export interface GopherListenerOptions {
  readonly port: number;
  /** The port in menus, where another is forwarded to `port`. */
  readonly publicPort?: number;
  readonly hostname: string;
}

export const MAX_GOPHER_REQUEST_BYTES = 4096;
export const BAD_REQUEST_MENU: string = errorMenu(
  `Bad request: send one line of at most ${MAX_GOPHER_REQUEST_BYTES} bytes.`,
);

/** Serves Gopher behind a connection limiter, and gives the port. */
export async function listenGopher(
  limiter: ConnectionLimiter,
  { port, publicPort, hostname }: GopherListenerOptions,
  service: GopherService,
): Promise<number> {
  async function answer(line: Buffer, { name, socket }: Caller): Promise<ResponseBody> {
    const request = parseGopherRequest(line, hostname, publicPort ?? socket.localPort ?? port);
    const ban = limiter.guard.admit(name, request ? service.signalsOf?.(request) : {});
    if (ban) return slowDownMenu(ban);
    if (!request) return BAD_REQUEST_MENU;
    const text = line.toString('latin1');
    if (/^\/?\t\$/.test(text)) return gopherPlusPointer(request);
    const elsewhere = /^\/?URL:((?:https?|gemini|ftp|mailto):[!-~]+)\r?\n$/i.exec(text)?.[1];
    return elsewhere ? signpost(elsewhere) : service.answer(request, name);
  }

  return limiter.open(port, '--gopher-port', (caller) =>
    readLine(caller.socket, MAX_GOPHER_REQUEST_BYTES, async (line) => {
      caller.hasAsked();
      const body = await answer(line, caller).catch((error) => {
        logFault(limiter.log, error);
        return errorMenu('The server could not answer. Try again later.');
      });
      sendAndClose(caller.socket, '', body, caller.madeProgress);
    }),
  );
}

/** Reads a request line with its line end; null if it is none. A Gopher+ string is passed over. */
export function parseGopherRequest(line: Buffer, host: string, port: number): GopherUrl | null {
  const text = /^([^\0\r\n]*)\r?\n$/.exec(line.toString('latin1'))?.[1];
  if (text === undefined) return null;
  const [selector = '', search = null] = text.split('\t', 2);
  return gopherUrl({ host, port }, '1', selector, search);
}

export function slowDownMenu({ reason, seconds }: BanNotice): string {
  return errorMenu(`Slow down: ${reason}. Try again in ${counted(seconds, 'second')}.`);
}

/** The UMN client opens with a Gopher+ request for the root. One item with no `+` sends it on in plain Gopher. */
function gopherPlusPointer({ host, port }: Endpoint): string {
  return `+-1\r\n+INFO: 1Main menu\t\t${host}\t${port}\r\n+VIEWS:\r\n application/gopher+-menu: <1k>\r\n${MENU_END}`;
}

/** For clients that do not know `URL:` links, and ask the server for them. */
function signpost(url: string): string {
  const link = escapeUTF8(url);
  const head = `<meta http-equiv="refresh" content="2;url=${link}"><title>Leaving Gopher</title>`;
  return `<!doctype html>\r\n${head}\r\n<p>This link leads to <a href="${link}">${link}</a>.</p>\r\n`;
}
