import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { PorchlightError } from '../errors/error.js';

const KEY = 'confirm';

/** Ends a call so that the person can be asked. The SDK makes the call again with their answer. */
export class QuestionPending extends Error {
  readonly result: InputRequiredResult;

  constructor(message: string) {
    super(message);
    const question = inputRequired.elicit({ message, requestedSchema: { type: 'object', properties: {} } });
    this.result = inputRequired({ inputRequests: { [KEY]: question } });
  }
}

export function confirm(question: string, server: McpServer, { mcpReq }: ServerContext): void {
  const answer = inputResponse(mcpReq.inputResponses, KEY);
  if (answer.kind === 'elicit' && answer.action === 'accept' && !Object.values(answer.content ?? {}).includes(false))
    return;
  if (mcpReq.inputResponses) throw new PorchlightError('USER_DECLINED');

  // The 2026 revision declares capabilities with each request, and earlier ones once.
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const declared =
    (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ?? server.server.getClientCapabilities();
  const elicitation = declared?.elicitation;
  if (elicitation && (elicitation.form || !elicitation.url)) throw new QuestionPending(question);
}
