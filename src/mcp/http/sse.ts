import { randomUUID } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { serveStdio as serveConnection } from '@modelcontextprotocol/server/stdio';
import { Hono } from 'hono';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import type { Log } from '../../errors/log.js';
import type { ServerFactory } from '../server.js';
import { MAX_SESSIONS, type McpEndpoint } from './endpoint.js';

const KEEP_ALIVE_MS = 15_000;
/** A client that lets more than this wait has stopped reading, and is dropped. */
const MAX_UNREAD_BYTES = 8 * 2 ** 20;

/** The SDK has dropped this transport, but gopher-mcp's users have it in their settings. */
class SseTransport implements Transport {
  onclose?: () => void;
  onmessage?: Transport['onmessage'];
  readonly closed: Promise<void>;
  readonly #stream: SSEStreamingApi;
  readonly #drop: () => void;
  #end: (() => void) | null = null;
  #unreadBytes = 0;

  constructor(stream: SSEStreamingApi, drop: () => void) {
    this.#stream = stream;
    this.#drop = drop;
    this.closed = new Promise((resolve) => {
      this.#end = resolve;
    });
    stream.onAbort(() => this.close());
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#end && this.#unreadBytes > MAX_UNREAD_BYTES) {
      this.#drop();
      await this.close();
    }
    const data = JSON.stringify(message);
    const size = Buffer.byteLength(data);
    this.#unreadBytes += size;
    if (this.#end) await this.#stream.writeSSE({ event: 'message', data });
    this.#unreadBytes -= size;
    // The stream itself takes a message in silence when the client has gone.
    if (!this.#end) throw new Error('The client has gone.');
  }

  async close(): Promise<void> {
    const end = this.#end;
    this.#end = null;
    end?.();
    if (end) this.onclose?.();
  }
}

/** Events at /sse, and messages to /messages/. Both are also served under `mountPath`, which is the form announced. */
export function sseEndpoint(createServer: ServerFactory, mountPath: string, log: Log): McpEndpoint {
  const sessions = new Map<string, SseTransport>();
  const prefix = `/${mountPath}/`.replace(/\/+/g, '/').slice(0, -1);
  const paths = (path: string): string[] => [...new Set([path, prefix + path])];
  const routes = new Hono();

  routes.on('GET', paths('/sse'), (context) => {
    if (sessions.size >= MAX_SESSIONS) return context.text('Too many sessions are open.', 503);
    return streamSSE(context, async (stream) => {
      const drop = (): void => {
        log('WARNING', `An SSE client left over ${MAX_UNREAD_BYTES / 2 ** 20} MiB unread, and was dropped`);
        (context.env as HttpBindings).outgoing.destroy();
      };
      const [id, transport] = [randomUUID(), new SseTransport(stream, drop)];
      sessions.set(id, transport);
      serveConnection(createServer, { transport });
      const keepAlive = setInterval(() => void stream.write(': keep-alive\n\n'), KEEP_ALIVE_MS);
      await stream.writeSSE({ event: 'endpoint', data: `${prefix}/messages/?session_id=${id}` });
      await transport.closed;
      clearInterval(keepAlive);
      sessions.delete(id);
    });
  });

  routes.on('POST', paths('/messages'), async (context) => {
    const transport = sessions.get(context.req.query('session_id') ?? '');
    if (!transport) return context.text('No such session.', 404);
    const message = await context.req
      .json()
      .then(parseJSONRPCMessage)
      .catch(() => null);
    if (!message) return context.text('The body is not a JSON-RPC message.', 400);
    transport.onmessage?.(message);
    return context.text('Accepted', 202);
  });

  return {
    routes,
    close: async () => void (await Promise.all([...sessions.values()].map((transport) => transport.close()))),
  };
}
