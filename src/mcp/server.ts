import { McpServer, type StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import type { Core } from '../gate/core.js';
import { Reader } from '../reader/reader.js';
import { VERSION } from '../settings/version.js';
import { addPrompts, INSTRUCTIONS } from './guidance.js';
import { addPolicy } from './policy.js';
import type { Tool } from './tool.js';
import { callTool } from './tool-call.js';
import { type JsonSchema, schemaOf } from './tool-schemas.js';
import { archiveTool } from './tools/archive.js';
import { batchTool } from './tools/batch.js';
import { feedTools } from './tools/feed.js';
import { fetchTools } from './tools/fetch.js';
import { lintTool } from './tools/lint.js';
import { librarySearchTool, siteSearchTool } from './tools/search.js';
import { sendTool } from './tools/send.js';
import { privilegedTools, trustListTool } from './tools/trust.js';

export type ServerFactory = () => McpServer;

/** `isCallerKnown` is false where anyone on the network may call: they get no identity and cannot change a pin. */
export function toolsFor(core: Core, isCallerKnown: boolean): Tool[] {
  const reader = new Reader(core, { sendsIdentities: isCallerKnown, refusesActs: true });
  return [
    ...fetchTools(reader),
    batchTool(reader, 'gopher'),
    batchTool(reader, 'gemini'),
    ...feedTools(reader, isCallerKnown),
    trustListTool(core),
    ...(isCallerKnown ? [sendTool(reader), ...privilegedTools(core)] : []),
    lintTool(core),
    librarySearchTool(core),
    siteSearchTool(core),
    archiveTool(core),
  ];
}

/** Makes a server for each connection or request. All of them share one reader, and so one cache. */
export function serverFactory(core: Core, isCallerKnown = true): ServerFactory {
  const { settings } = core;
  const tools = toolsFor(core, isCallerKnown).map((tool) => {
    const { title, description, annotations } = tool;
    const inputSchema = listedOnly(schemaOf(tool, 'input'));
    const outputSchema = listedOnly(schemaOf(tool, 'output'));
    return { tool, listing: { title, description, annotations, inputSchema, outputSchema } };
  });
  return () => {
    const server = new McpServer(
      { name: 'porchlight', title: 'Porchlight', version: VERSION },
      { instructions: INSTRUCTIONS },
    );
    for (const { tool, listing } of tools) {
      server.registerTool(tool.name, listing, (args, context) =>
        callTool(tool, args as Record<string, unknown>, { server, context, core }),
      );
    }
    addPrompts(server);
    addPolicy(server, settings);
    return server;
  };
}

/**
 * A schema for the SDK to list but not to enforce. Its refusal of an argument is bare text with no next step, and
 * results take their types from their schemas, so to check each again would only cost time.
 */
function listedOnly(schema: JsonSchema): StandardSchemaWithJSON {
  const json = (): Record<string, unknown> => ({ type: 'object', ...schema });
  const validate = (value: unknown): { value: unknown } => ({ value });
  return { '~standard': { version: 1, vendor: 'porchlight', validate, jsonSchema: { input: json, output: json } } };
}
