// The SDK's client against the built server, on every transport and in both eras of the protocol.
import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, test, vi } from 'vitest';
import { connect, product } from '../support/product.js';
import { capsule, gemtext, hole, plain } from '../support/sites.js';

async function open(transport: string, mode: string, capabilities = {}) {
  const options = { clientName: 'Visual Studio Code', capabilities, versionNegotiation: { mode } };
  if (transport === 'stdio') return product().mcp({}, options);
  const [url] = await product()
    .start(['--transport', transport, '--port', 0])
    .says(/http:\/\/[^"]+/);
  return connect(new (transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url)), options);
}

describe.each([
  ['stdio', 'legacy', '2025'],
  ['stdio', 'auto', '2026'],
  ['streamable-http', 'legacy', '2025'],
  ['streamable-http', 'auto', '2026'],
  ['sse', 'legacy', '2025'],
  ['sse', 'auto', '2026'],
])('%s, negotiating as %s', (transport, mode, year) => {
  test('reads as much as the client shows, reports progress, cancels, and does not ask a client that cannot answer', async () => {
    const site = await capsule({
      '/': gemtext('# Hi\n'),
      '/long': plain('a word '.repeat(2000)),
      '/slow': () => undefined,
      '/gone': '52 Gone\r\n',
    });
    const gopher = await hole({ '*': 'ok\r\n' });
    const { client, call, fetch } = await open(transport, mode);
    expect(client.getNegotiatedProtocolVersion()).toMatch(year);
    expect((await fetch(site.url)).document.lines).toEqual([{ type: 'heading1', content: '# Hi', level: 1 }]);
    expect(JSON.stringify(await fetch(`${site.url}/long`)).length).toBeLessThanOrEqual(8192);
    const failure = await client.callTool({ name: 'gemini_fetch', arguments: { url: `${site.url}/gone` } });
    expect([failure.isError, JSON.parse(failure.content[0].text)]).toEqual([true, failure.structuredContent]);

    const progress = [];
    const urls = [`${gopher.url}/0/a`, 'nonsense', `${gopher.url}/0/b`];
    const batch = await client.callTool(
      { name: 'gopher_batch_fetch', arguments: { urls } },
      { onprogress: (step) => progress.push(step) },
    );
    expect([batch.isError, batch.content.map(({ text }) => JSON.parse(text).kind)]).toEqual([
      false,
      ['text', 'error', 'text'],
    ]);
    expect(progress[0]).toEqual({ progress: 1, total: 3 });

    const controller = new AbortController();
    const slow = call('gemini_fetch', { url: `${site.url}/slow` }, { signal: controller.signal }).catch(
      () => 'cancelled',
    );
    await vi.waitFor(() => expect(site.pages()).toContain('/slow'), 10_000);
    controller.abort();
    expect(await slow).toBe('cancelled');
    await vi.waitFor(() => expect(site.open.size).toBe(0), 10_000);

    expect(
      (await call('gemini_trust_update', { action: 'pin', host: 'a.test', fingerprint: 'ab'.repeat(32) })).changed,
    ).toBe(true);
  });

  test('both update tools ask the person first', async () => {
    const site = await capsule({ '*': ({ identity }) => plain(identity ?? 'nobody') });
    const { client, call, fetch } = await open(transport, mode, { elicitation: {} });
    const questions = [];
    let answer = () => ({ action: 'decline' });
    client.setRequestHandler('elicitation/create', ({ params }) => {
      questions.push(params.message);
      return answer();
    });
    const pin = () => call('gemini_trust_update', { action: 'pin', host: 'a.test', fingerprint: 'ab'.repeat(32) });
    const create = () => call('gemini_client_cert_update', { action: 'create', url: site.url });

    expect([(await pin()).error.code, (await create()).error.code]).toEqual(['USER_DECLINED', 'USER_DECLINED']);
    answer = () => JSON.parse('a broken client');
    await pin().catch(() => {});
    expect([(await call('gemini_trust_list')).entries, (await call('gemini_client_cert_list')).entries]).toEqual([
      [],
      [],
    ]);

    answer = () => ({ action: 'accept', content: {} });
    expect((await pin()).changed).toBe(true);
    expect((await create()).fingerprint).toBe((await fetch(site.url)).content);
    expect(questions.slice(0, 2)).toEqual([expect.stringContaining('a.test'), expect.stringContaining(site.url)]);
  });
});
