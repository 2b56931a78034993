import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod';

type JsonSchema = Record<string, unknown>;

/** The JSON Schema of a zod schema, in as few tokens as say the same. */
export function leanJsonSchema(schema: z.ZodType): JsonSchema {
  // As input, so that objects stay open: a client that checks results must not break when a field is added.
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => trim(jsonSchema),
  });
  return { type: 'object', ...json };
}

/** A schema as the SDK takes it, which converts to JSON once and only when asked. */
export function advertised(schema: z.ZodType): StandardSchemaWithJSON {
  let json: JsonSchema | undefined;
  const convert = (): JsonSchema => {
    json ??= leanJsonSchema(schema);
    return json;
  };
  const validate: StandardSchemaWithJSON['~standard']['validate'] = (value) => schema['~standard'].validate(value);
  return {
    '~standard': { version: 1, vendor: 'porchlight', validate, jsonSchema: { input: convert, output: convert } },
  };
}

function trim(json: JsonSchema): void {
  if (json.maximum === Number.MAX_SAFE_INTEGER) delete json.maximum;
  if (json.minimum === Number.MIN_SAFE_INTEGER) delete json.minimum;
  const [some, none, ...more] = (json.anyOf ?? []) as JsonSchema[];
  if (typeof some?.type !== 'string' || none?.type !== 'null' || more.length > 0) return;
  delete json.anyOf;
  Object.assign(json, some, { type: [some.type, 'null'] }, Array.isArray(some.enum) && { enum: [...some.enum, null] });
}
