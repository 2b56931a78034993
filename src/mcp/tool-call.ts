import { setMaxListeners } from 'node:events';
import type { CallToolResult, InputRequiredResult, McpServer, ServerContext } from '@modelcontextprotocol/server';
import { PorchlightError } from '../errors/error.js';
import type { Core } from '../gate/core.js';
import { toErrorResult } from '../page/results/error.js';
import { readArguments } from './arguments.js';
import { type Budget, resultBudget } from './budget.js';
import { confirm, QuestionPending } from './confirmation.js';
import type { Tool, ToolCall } from './tool.js';

/** Leaves two of the promised 50 seconds for fitting and sending the result. */
const TIME_LIMIT_MS = 48_000;
/** These come first in a result, so that a client which shows only its start still shows how to go on. */
const LEADING_FIELD = /^(copy|kind|truncated|next_offset|partial_line|total(_\w+)?)$/;

interface CallContext {
  readonly server: McpServer;
  readonly context: ServerContext;
  readonly core: Core;
}

/** Runs a tool for one request, and wraps what it gives as the protocol wants. */
export async function callTool(
  tool: Tool,
  given: Record<string, unknown>,
  caller: CallContext,
): Promise<CallToolResult | InputRequiredResult> {
  const { log, settings } = caller.core;
  let args: Record<string, unknown> | undefined;
  try {
    args = readArguments(tool.input, given);
    const result = envelopeOf(await runWithinLimits(tool, args, tool.budget?.(args) ?? resultBudget(settings), caller));
    log('DEBUG', 'Tool called', { tool: tool.name, failed: result.isError });
    return result;
  } catch (error) {
    if (error instanceof QuestionPending) return error.result;
    if (error instanceof PorchlightError) {
      if (error.location) log('ERROR', error.message, { file: error.location });
      return envelopeOf(toErrorResult(error, args && tool.about?.(args)));
    }
    caller.context.mcpReq.signal.throwIfAborted();
    log('ERROR', 'A tool failed within Porchlight', {
      tool: tool.name,
      stack: error instanceof Error ? error.stack : String(error),
    });
    throw new Error("Porchlight itself failed. The cause is in the server's log.");
  }
}

async function runWithinLimits(
  tool: Tool,
  args: Record<string, unknown>,
  budget: Budget,
  { server, context }: CallContext,
): Promise<object> {
  const { signal, notify, _meta: { progressToken } = {} } = context.mcpReq;
  signal.throwIfAborted();
  const timeUp = new AbortController();
  // Every request of a batch listens to it.
  setMaxListeners(0, timeUp.signal);
  const timer = setTimeout(() => timeUp.abort(new PorchlightError('ASK_AGAIN')), TIME_LIMIT_MS);
  signal.addEventListener('abort', () => timeUp.abort(signal.reason));
  const call: ToolCall = {
    signal,
    timeUp: timeUp.signal,
    endsAt: performance.now() + TIME_LIMIT_MS,
    budget,
    confirm: (question) => confirm(question, server, context),
    progress(progress, total) {
      if (progressToken === undefined) return;
      // A client that has gone away needs no progress.
      notify({ method: 'notifications/progress', params: { progressToken, progress, total } }).catch(() => {});
    },
  };
  try {
    const result = await tool.run(args, call);
    // The report of a change is always given, since the change has been made.
    if (tool.annotations.destructiveHint || budget.fits(result)) return result;
    throw new PorchlightError('RESULT_TOO_LARGE');
  } finally {
    clearTimeout(timer);
  }
}

/** The result is repeated as text for clients that read nothing else: a batch as one block for each URL. */
function envelopeOf(result: object): CallToolResult {
  const batch = 'result' in result && Array.isArray(result.result) ? result.result.map(withPagingFirst) : null;
  const structuredContent = batch ? { result: batch } : withPagingFirst(result);
  return {
    content: (batch ?? [structuredContent]).map((part) => ({ type: 'text', text: JSON.stringify(part) })),
    structuredContent,
    isError: 'kind' in result && result.kind === 'error',
  };
}

function withPagingFirst(result: object): Record<string, unknown> {
  return { ...Object.fromEntries(Object.entries(result).filter(([name]) => LEADING_FIELD.test(name))), ...result };
}
