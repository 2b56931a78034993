import type { CallToolResult, InputRequiredResult, McpServer, ServerContext } from '@modelcontextprotocol/server';
import { PorchlightError } from '../errors/error.js';
import type { Log } from '../errors/log.js';
import { toErrorResult } from '../page/results/error.js';
import { confirm, QuestionPending } from './confirmation.js';
import type { Tool, ToolCall } from './tool.js';

type Arguments = Parameters<Tool['run']>[0];

/** Runs a tool for one request, and wraps what it gives as the protocol wants. */
export async function callTool(
  tool: Tool,
  args: Arguments,
  { server, context, log }: { server: McpServer; context: ServerContext; log: Log },
): Promise<CallToolResult | InputRequiredResult> {
  const { signal, notify, _meta: { progressToken } = {} } = context.mcpReq;
  const call: ToolCall = {
    signal,
    confirm: (question) => confirm(question, server, context),
    progress(progress, total) {
      if (progressToken === undefined) return;
      // A client that has gone away needs no progress.
      notify({ method: 'notifications/progress', params: { progressToken, progress, total } }).catch(() => {});
    },
  };

  try {
    const result = envelopeOf(await tool.run(args, call));
    log('DEBUG', 'Tool called', { tool: tool.name, failed: result.isError });
    return result;
  } catch (error) {
    if (error instanceof QuestionPending) return error.result;
    if (error instanceof PorchlightError) {
      if (error.location) log('ERROR', error.message, { file: error.location });
      return envelopeOf(toErrorResult(error, tool.about?.(args)));
    }
    signal.throwIfAborted();
    log('ERROR', 'A tool failed within Porchlight', {
      tool: tool.name,
      stack: error instanceof Error ? error.stack : String(error),
    });
    throw new Error("Porchlight itself failed. The cause is in the server's log.");
  }
}

/** The result is repeated as text for clients that read nothing else: a batch as one block for each URL. */
function envelopeOf(result: object): CallToolResult {
  const parts: unknown[] = 'result' in result && Array.isArray(result.result) ? result.result : [result];
  return {
    content: parts.map((part) => ({ type: 'text', text: JSON.stringify(part) })),
    structuredContent: result as Record<string, unknown>,
    isError: 'kind' in result && result.kind === 'error',
  };
}
