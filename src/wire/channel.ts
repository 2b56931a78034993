import type { Socket } from 'node:net';

/** `clean` is close_notify, or an orderly close where there is no TLS. */
export type Ending = 'clean' | 'unconfirmed' | 'broken';

export interface ChannelListener {
  data(chunk: Buffer): void;
  end(ending: Ending): void;
}

/** An open connection that carries one request, with or without TLS. */
export interface Channel {
  readonly tls: { readonly version: string; readonly cipher: string } | null;
  send(request: Buffer, listener: ChannelListener): void;
}

export function plainLink(socket: Socket): Channel {
  return {
    tls: null,
    send(request, listener) {
      socket.on('data', listener.data);
      socket.once('end', () => listener.end('clean'));
      socket.once('close', () => listener.end('broken'));
      socket.write(request);
    },
  };
}
