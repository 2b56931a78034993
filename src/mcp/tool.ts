import type { ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';
import type { RequestInfo } from '../page/results/common.js';
import type { ErrorResult } from '../page/results/error.js';

export interface ToolCall {
  /** Aborts when the client cancels or goes away. */
  readonly signal: AbortSignal;
  progress(done: number, total: number): void;
  /** Returns if the person agrees, or if their client has no way to ask. Otherwise it ends the call. */
  confirm(question: string): void;
}

/** A tool, apart from any transport. A PorchlightError that `run` throws becomes an error result. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType<object> = z.ZodType<object>> {
  readonly name: string;
  readonly title: string;
  /** A model reads this on every turn, so each word has a cost. */
  readonly description: string;
  readonly input: Input;
  /** Includes `errorResult` among its kinds. */
  readonly output: Output;
  readonly annotations: ToolAnnotations;
  /** The `request_info` of an error that `run` throws. */
  about?(args: z.infer<Input>): RequestInfo;
  run(args: z.infer<Input>, call: ToolCall): Promise<z.infer<Output> | ErrorResult>;
}

export const READS_THE_NETWORK: ToolAnnotations = { readOnlyHint: true, openWorldHint: true };
export const READS_LOCAL_DATA: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

/** Checks `run` against the schemas, then forgets their types so that tools fit in one list. */
export function defineTool<Input extends z.ZodObject, Output extends z.ZodType<object>>(
  tool: Tool<Input, Output>,
): Tool {
  return tool;
}
