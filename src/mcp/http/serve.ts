import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { PorchlightError } from '../../errors/error.js';
import { listenError } from '../../errors/system.js';
import { formatAuthority } from '../../formats/host.js';
import type { Core } from '../../gate/core.js';
import { VERSION } from '../../settings/version.js';
import { serverFactory } from '../server.js';
import { accessCheck, knowsItsCallers } from './access.js';
import { MAX_BODY_BYTES, type McpEndpoint } from './endpoint.js';
import { sseEndpoint } from './sse.js';
import { streamableEndpoint } from './streamable.js';

export interface HttpOptions {
  readonly transport: 'streamable-http' | 'sse';
  readonly host: string;
  readonly port: number;
  readonly allowedHosts: readonly string[];
  readonly mountPath: string;
}

/** Serves MCP over HTTP until `stop` aborts. */
export async function serveOverHttp(core: Core, options: HttpOptions, stop: AbortSignal): Promise<void> {
  const { transport, host, port, allowedHosts, mountPath } = options;
  const rules = { host, allowedHosts, token: core.settings.general.httpToken };
  const isCallerKnown = knowsItsCallers(rules);
  const check = accessCheck(rules);
  const factory = serverFactory(core, isCallerKnown);
  const endpoint = transport === 'sse' ? sseEndpoint(factory, mountPath, core.log) : streamableEndpoint(factory);
  const handle = getRequestListener(application(core, endpoint).fetch, { overrideGlobalObjects: false });

  const server = createServer((request, response) => {
    // Load balancers probe by address and with no token.
    const denial = request.url?.split('?')[0] === '/health' ? null : check(request.headers);
    if (!denial) return void handle(request, response);
    const challenge = denial.status === 401 && { 'www-authenticate': 'Bearer' };
    response.writeHead(denial.status, { 'content-type': 'text/plain', ...challenge }).end(`${denial.reason}\n`);
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw listenError(error, host, port, '--port');
  });

  const authority = formatAuthority({ host, port: (server.address() as AddressInfo).port });
  core.log('INFO', 'Porchlight is listening', {
    transport,
    url: `http://${authority}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    version: VERSION,
  });
  if (!isCallerKnown) {
    core.log(
      'WARNING',
      '--host or --allowed-host lets other computers call this server, so identities, followed sites and changes to pins are withheld. Set PORCHLIGHT_HTTP_TOKEN.',
    );
  }

  if (!stop.aborted) await once(stop, 'abort');
  server.close();
  await endpoint.close();
  server.closeAllConnections();
}

function application({ state, log }: Core, endpoint: McpEndpoint): Hono {
  return new Hono({ strict: false })
    .get('/health', async (context) => {
      try {
        await state.sql.now();
        return context.json({ status: 'ok', version: VERSION });
      } catch (error) {
        if (!(error instanceof PorchlightError)) throw error;
        return context.json({ status: 'unavailable', version: VERSION, code: error.code, message: error.message }, 503);
      }
    })
    .use(
      bodyLimit({
        maxSize: MAX_BODY_BYTES,
        onError: (context) => context.text('The request is larger than 1 MiB.', 413),
      }),
    )
    .route('/', endpoint.routes)
    .onError((error, context) => {
      log('ERROR', 'An HTTP request failed', { error: error.name });
      return context.text('Internal error.', 500);
    });
}
