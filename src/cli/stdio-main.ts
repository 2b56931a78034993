// The entry for no arguments, which is how assistants start Porchlight. It loads nothing of the command line.
import { serveOverStdio } from '../mcp/stdio.js';
import { runMcpProcess } from './mcp-process.js';

if (process.stdin.isTTY)
  process.stderr.write('This is the MCP server, waiting for a client. For the commands, run `porchlight --help`.\n');

void runMcpProcess(() => process.env, serveOverStdio);
