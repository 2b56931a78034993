import type { Socket } from 'node:net';

/** `clean` is close_notify, or an orderly close where there is no TLS. */
export type Ending = 'clean' | 'unconfirmed' | 'broken';

export interface LinkListener {
  data(chunk: Buffer): void;
  end(ending: Ending): void;
}

/** An open connection that carries one request, with or without TLS. */
export interface Link {
  send(request: Buffer, listener: LinkListener): void;
}

export function plainLink(socket: Socket): Link {
  return {
    send(request, listener) {
      socket.on('data', listener.data);
      socket.once('end', () => listener.end('clean'));
      socket.once('close', () => listener.end('broken'));
      socket.write(request);
    },
  };
}
