import { setMaxListeners } from 'node:events';
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type Implementation,
  type InputRequiredResult,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { PorchlightError } from '../errors/error.js';
import type { Core } from '../gate/core.js';
import { toErrorResult } from '../page/results/error.js';
import { ignoredArguments, readArguments } from './arguments.js';
import { type Budget, clientBudget, resultBudget } from './budget.js';
import { confirmerFor, QuestionPending } from './confirmation.js';
import { replySent } from './reply-sent.js';
import type { Tool, ToolCall } from './tool.js';

/** Leaves two of the promised 50 seconds for fitting and sending the result. */
const TIME_LIMIT_MS = 48_000;
/** These come first in a result, so that a client which shows only its start still shows how to go on. */
const LEADING_FIELD = /^(copy|kind|sent|truncated|next_offset|partial_line|total(_\w+)?)$/;

interface CallContext {
  readonly server: McpServer;
  readonly context: ServerContext;
  readonly core: Core;
}

interface TimeLimit {
  readonly signal: AbortSignal;
  readonly timer: NodeJS.Timeout;
}

/** Runs a tool for one request, and wraps what it gives as the protocol wants. */
export async function callTool(
  tool: Tool,
  given: Record<string, unknown>,
  caller: CallContext,
): Promise<CallToolResult | InputRequiredResult> {
  const { log, settings } = caller.core;
  const ignored = ignoredArguments(tool, given);
  const remarks = ignored.length > 0 ? { ignored_arguments: ignored } : {};
  let args: Record<string, unknown> | undefined;
  try {
    args = readArguments(tool, given);
    const budget = clientBudget(settings, clientNameOf(caller)) ?? tool.budget?.(args) ?? resultBudget(settings);
    const left = ignored.length > 0 ? budget.after(remarks) : budget;
    const result = envelopeOf({ ...(await runWithinLimits(tool, args, left, caller)), ...remarks });
    log('DEBUG', 'Tool called', { tool: tool.name, failed: result.isError });
    return result;
  } catch (error) {
    if (error instanceof QuestionPending) return error.result;
    if (error instanceof PorchlightError) {
      if (error.location) log('ERROR', error.message, { file: error.location });
      return envelopeOf({ ...toErrorResult(error, args && tool.about?.(args)), ...remarks });
    }
    caller.context.mcpReq.signal.throwIfAborted();
    log('ERROR', 'A tool failed within Porchlight', {
      tool: tool.name,
      stack: error instanceof Error ? error.stack : String(error),
    });
    throw new Error("Porchlight itself failed. The cause is in the server's log.");
  }
}

/** The 2026 revision names the client with each request, and earlier ones once. */
function clientNameOf({ server, context }: CallContext): string {
  const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
  const client = (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.server.getClientVersion();
  return client?.name ?? '';
}

async function runWithinLimits(
  tool: Tool,
  args: Record<string, unknown>,
  budget: Budget,
  { server, context, core }: CallContext,
): Promise<object> {
  const { signal, notify, _meta: { progressToken } = {} } = context.mcpReq;
  signal.throwIfAborted();
  const endsAt = performance.now() + TIME_LIMIT_MS;
  let limit: TimeLimit | undefined;
  const call: ToolCall = {
    signal,
    // A plain fetch has its own deadline, and need not pay for this one.
    get timeUp() {
      limit ??= timeLimit(signal, endsAt);
      return limit.signal;
    },
    endsAt,
    budget,
    confirm: confirmerFor(server, context),
    afterReply(work) {
      replySent(server, context)
        .then(work)
        .catch(({ message }: Error) => core.log('ERROR', 'What was sent could not be recorded', { error: message }));
    },
    progress(progress, total) {
      if (progressToken === undefined) return;
      // A client that has gone away needs no progress.
      notify({ method: 'notifications/progress', params: { progressToken, progress, total } }).catch(() => {});
    },
  };
  try {
    const result = await tool.run(args, call);
    // The report of a change is always given, since the change has been made.
    if (tool.annotations.destructiveHint || 'sent' in result || budget.fits(result)) return result;
    throw new PorchlightError('RESULT_TOO_LARGE');
  } finally {
    clearTimeout(limit?.timer);
  }
}

function timeLimit(signal: AbortSignal, endsAt: number): TimeLimit {
  const timeUp = new AbortController();
  // Every request of a batch listens to it.
  setMaxListeners(0, timeUp.signal);
  if (signal.aborted) timeUp.abort(signal.reason);
  signal.addEventListener('abort', () => timeUp.abort(signal.reason));
  const timer = setTimeout(() => timeUp.abort(new PorchlightError('ASK_AGAIN')), endsAt - performance.now());
  return { signal: timeUp.signal, timer };
}

/** The result is repeated as text for clients that read nothing else: a batch as one block for each URL, then the rest. */
function envelopeOf(whole: Record<string, unknown>): CallToolResult {
  const { result, ...rest } = whole;
  const batch = Array.isArray(result) ? result.map(withPagingFirst) : null;
  const structuredContent = batch ? { ...rest, result: batch } : withPagingFirst(whole);
  const parts = batch ? [...batch, ...(Object.keys(rest).length > 0 ? [rest] : [])] : [structuredContent];
  return {
    content: parts.map((part) => ({ type: 'text', text: JSON.stringify(part) })),
    structuredContent,
    isError: whole.kind === 'error',
  };
}

function withPagingFirst(result: object): Record<string, unknown> {
  return { ...Object.fromEntries(Object.entries(result).filter(([name]) => LEADING_FIELD.test(name))), ...result };
}
