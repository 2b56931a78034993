// Whether the reply to a request was really written out. The SDK does not say.
import type { ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import type { McpServer, RequestId, ServerContext, Transport } from '@modelcontextprotocol/server';

type Listener = (sending: Promise<void>) => void;

const listenersByTransport = new WeakMap<Transport, Map<RequestId, Listener>>();
const httpResponses = new WeakMap<Request, ServerResponse>();

/** The SDK hands an HTTP reply to a stream, which takes it even if the client has gone. */
export function noteHttpResponse(request: Request, response: ServerResponse): void {
  httpResponses.set(request, response);
}

/** Settles once the request's reply has left this process, or never will. */
export function replySent({ server }: McpServer, { mcpReq: { id, signal }, http }: ServerContext): Promise<boolean> {
  const { transport } = server;
  if (!transport || signal.aborted) return Promise.resolve(false);
  const listeners = listenersOf(transport);
  const response = http?.req && httpResponses.get(http.req);
  return new Promise((resolve) => {
    // A call that is cancelled gets no reply.
    const cancel = (): void => void (listeners.delete(id) && resolve(false));
    signal.addEventListener('abort', cancel);
    listeners.set(id, (sending) => {
      const isOpen = !response?.destroyed;
      Promise.all([sending, response && finished(response)]).then(
        () => resolve(isOpen),
        () => resolve(false),
      );
    });
  });
}

function listenersOf(transport: Transport): Map<RequestId, Listener> {
  const known = listenersByTransport.get(transport);
  if (known) return known;
  const listeners = new Map<RequestId, Listener>();
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    const id = 'result' in message ? message.id : null;
    const listener = id === null ? undefined : listeners.get(id);
    if (id !== null) listeners.delete(id);
    const sending = send(message, options);
    listener?.(sending);
    return sending;
  };
  listenersByTransport.set(transport, listeners);
  return listeners;
}
