import type { Hono } from 'hono';

/** The routes of one transport. */
export interface McpEndpoint {
  readonly routes: Hono;
  /** Ends every session, which cancels its calls. */
  close(): Promise<void>;
}

export const MAX_SESSIONS = 1000;
export const MAX_BODY_BYTES = 1_048_576;
