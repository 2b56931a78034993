import { randomUUID } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import { noteHttpResponse } from '../reply-sent.js';
import type { ServerFactory } from '../server.js';
import { MAX_SESSIONS, type McpEndpoint } from './endpoint.js';

const USABLE_ACCEPT = /\*\/\*|application\/(json|\*)|text\/(event-stream|\*)/i;

/**
 * Streamable HTTP at /mcp. The 2026 revision has no sessions. Clients of earlier ones get one each, since without it
 * the SDK could neither cancel their calls nor ask their person.
 */
export function streamableEndpoint(createServer: ServerFactory): McpEndpoint {
  const stateless = createMcpHandler(createServer);
  // Many clients never end their session, so the longest unused makes way for a new one.
  const sessions = new LRUCache<string, SessionTransport>({
    max: MAX_SESSIONS,
    dispose: (transport) => void transport.close(),
  });

  const openSession = async (enableJsonResponse: boolean): Promise<SessionTransport> => {
    const transport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await createServer().connect(transport);
    return transport;
  };

  const routes = new Hono({ strict: false }).all('/mcp', async (context) => {
    const request = context.req.raw;
    noteHttpResponse(request, (context.env as HttpBindings).outgoing);
    const parsedBody: unknown = await request
      .clone()
      .json()
      .catch(() => undefined);
    if (!(await isLegacyRequest(request, parsedBody))) return stateless.fetch(request, { parsedBody });
    const id = request.headers.get('mcp-session-id');
    const accept = request.headers.get('accept') || '*/*';
    // A client that does not name event streams gets plain JSON, unless it wants questions, which only a stream can carry.
    const session = isInitializeRequest(parsedBody)
      ? await openSession(!accept.includes('text/event-stream') && !parsedBody.params.capabilities.elicitation)
      : id && sessions.get(id);
    // The SDK answers only a request that names both types.
    if (session && USABLE_ACCEPT.test(accept)) request.headers.set('accept', 'application/json, text/event-stream');
    if (session) return session.handleRequest(request, { parsedBody });
    // Served without a session, a client that can ask its person would have changes made unasked.
    const error = id
      ? { code: -32001, message: 'Session not found' }
      : { code: -32000, message: 'Send initialize first' };
    return context.json({ jsonrpc: '2.0', error, id: null }, id ? 404 : 400);
  });

  return {
    routes,
    async close() {
      sessions.clear();
      await stateless.close();
    },
  };
}
