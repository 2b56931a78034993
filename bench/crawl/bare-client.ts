// The floor for a crawl: it asks each host for its front page at the crawler's pace, and does nothing with the replies.
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';

const secureContext = tls.createSecureContext({ ca: [] });

export async function askBarely(urls: readonly string[], requestsEach: number, intervalMs: number): Promise<void> {
  await Promise.all(
    urls.map(async (url) => {
      for (let count = 0; count < requestsEach; count++) await Promise.all([request(url), sleep(intervalMs)]);
    }),
  );
}

async function request(url: string): Promise<void> {
  const { protocol, hostname: host, port } = new URL(url);
  const endpoint = { host, port: Number(port) };
  const socket =
    protocol === 'gemini:'
      ? tls.connect({ ...endpoint, secureContext, rejectUnauthorized: false })
      : net.connect(endpoint);
  socket.write(protocol === 'gemini:' ? `${url}\r\n` : '\r\n');
  await once(socket.resume(), 'end');
}
