import * as z from 'zod';
import type { Tool } from './tool.js';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** To convert every schema would add a third to start-up, so the build does it and puts them here, by tool. */
declare const BUILT_SCHEMAS: string | undefined;
const built: Partial<Record<string, Record<'input' | 'output', JsonSchema>>> =
  typeof BUILT_SCHEMAS === 'string' ? JSON.parse(BUILT_SCHEMAS) : {};

/**
 * Objects stay open, so that a client which checks results does not break when a field is added. An argument has one
 * plain type, since some clients refuse anything else. Null is taken all the same.
 */
export function schemaOf(tool: Tool, side: 'input' | 'output'): JsonSchema {
  const tidied = (key: string, value: JsonSchema | number): unknown => {
    // That a whole number is a safe one is not worth a model's tokens.
    if (key === '$schema' || Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER) return undefined;
    if (side === 'output' || typeof value !== 'object') return value;
    if (key === 'type' && Array.isArray(value)) return value[0];
    return value.anyOf ? { ...value.anyOf[0], description: value.description } : value;
  };
  return built[tool.name]?.[side] ?? JSON.parse(JSON.stringify(z.toJSONSchema(tool[side], { io: 'input' }), tidied));
}
