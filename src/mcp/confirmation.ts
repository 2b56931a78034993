// Puts a yes-or-no question to the person, by elicitation.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { PorchlightError } from '../errors/error.js';
import type { Confirm } from '../reader/pin-requests.js';

const KEY = 'confirm';
const NO_FIELDS = { type: 'object', properties: {} } as const;
const ANSWER_TIMEOUT_MS = 600_000;
/** Nobody reads a question and answers it sooner. A client with no person at it declines by itself. */
const READING_MS = 500;

interface Answer {
  readonly action: ElicitResult['action'];
  readonly content?: Readonly<Record<string, unknown>>;
  readonly askedAt: number;
}

/** Ends a call so that the person can be asked. The client makes the call again with their answer. */
export class QuestionPending extends Error {
  readonly result: InputRequiredResult;

  constructor(message: string) {
    super(message);
    const question = inputRequired.elicit({ message, requestedSchema: NO_FIELDS });
    this.result = inputRequired({ inputRequests: { [KEY]: question }, requestState: String(Date.now()) });
  }
}

/** Undefined if the client has no way to ask. */
export function confirmerFor(server: McpServer, context: ServerContext): Confirm | undefined {
  // The 2026 revision declares capabilities with each request, and earlier ones once.
  const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
  const perRequest = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  const elicitation = (perRequest ?? server.server.getClientCapabilities())?.elicitation;
  if (!elicitation || (elicitation.url && !elicitation.form)) return undefined;
  return async (question, command) =>
    requireYes(perRequest ? answerInRetry(question, context) : await answerInCall(question, context), command);
}

function answerInRetry(question: string, { mcpReq }: ServerContext): Answer {
  if (!mcpReq.inputResponses) throw new QuestionPending(question);
  const response = inputResponse(mcpReq.inputResponses, KEY);
  const askedAt = Number(mcpReq.requestState());
  return response.kind === 'elicit' ? { ...response, askedAt } : { action: 'cancel', askedAt };
}

/** The SDK would ask for us, but a question that fails would then end the call with no `next_step`. */
async function answerInCall(message: string, { mcpReq }: ServerContext): Promise<Answer> {
  const { signal } = mcpReq;
  const askedAt = Date.now();
  try {
    const params = { mode: 'form', message, requestedSchema: NO_FIELDS };
    const answer = await mcpReq.send({ method: 'elicitation/create', params }, { signal, timeout: ANSWER_TIMEOUT_MS });
    return { ...answer, askedAt };
  } catch {
    signal.throwIfAborted();
    return { action: 'cancel', askedAt };
  }
}

function requireYes({ action, content = {}, askedAt }: Answer, command: string): void {
  if (action === 'accept' && !Object.values(content).includes(false)) return;
  if (action === 'cancel') {
    const nextStep = `Do not call again unasked. Tell the person that they can do it at the terminal: ${command}`;
    throw new PorchlightError('NOT_ANSWERED', undefined, { nextStep });
  }
  // The code stays that of a no, since a program that answers for the person is as quick.
  if (Date.now() - askedAt < READING_MS) {
    const message = 'The client turned the question down too soon for anyone to have seen it, so nothing was done.';
    const nextStep = `Do not call again unasked. If the person wants it, they can do it at the terminal: ${command}`;
    throw new PorchlightError('USER_DECLINED', message, { nextStep });
  }
  throw new PorchlightError('USER_DECLINED');
}
