import { Option } from 'commander';
import { collect, portNumber } from './arguments.js';
import type { Command } from './command.js';
import { environmentWith } from './env-file.js';
import { runMcpProcess } from './mcp-process.js';

interface McpOptions {
  readonly transport: 'stdio' | 'streamable-http' | 'sse';
  readonly host: string;
  readonly port: number;
  readonly allowedHost?: string[];
  readonly mountPath?: string;
  readonly envFrom?: string;
}

/** With no command, the program is the MCP server. */
export function addMcpServer(program: Command): void {
  program
    .addOption(
      new Option('--transport <name>', 'how MCP clients connect')
        .choices(['stdio', 'streamable-http', 'sse'])
        .default('stdio'),
    )
    .option('--host <address>', 'the address to listen on, over HTTP', '127.0.0.1')
    .option('--port <number>', 'the port to listen on, over HTTP', portNumber, 8000)
    .option('--allowed-host <host[:port]>', 'accept this Host and Origin too; may be repeated', collect)
    .option('--mount-path <path>', 'the path under which a proxy serves the sse transport')
    .allowExcessArguments()
    .helpCommand(true)
    .examples('demo', 'setup', 'fetch geminiprotocol.net', '--transport streamable-http --port 8000')
    .action(({ transport, host, port, allowedHost = [], mountPath, envFrom }: McpOptions) => {
      const [word] = program.args;
      if (word !== undefined)
        program.error(
          `error: unknown command '${word}'${/[./]/.test(word) ? `. To read it: porchlight fetch ${word}` : ''}`,
        );
      if (mountPath !== undefined && transport !== 'sse')
        program.error('error: --mount-path goes with --transport sse only');
      return runMcpProcess(
        () => environmentWith(envFrom),
        async (core, stop) => {
          if (transport === 'stdio') return (await import('../mcp/stdio.js')).serveOverStdio(core, stop);
          const { serveOverHttp } = await import('../mcp/http/serve.js');
          return serveOverHttp(
            core,
            { transport, host, port, allowedHosts: allowedHost, mountPath: mountPath ?? '' },
            stop,
          );
        },
      );
    });
}
