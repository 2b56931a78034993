import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const converted = new WeakMap<z.ZodType, JsonSchema>();

/** Each argument has one plain type, since some clients refuse a list of types. Null is taken all the same. */
export function inputSchemaOf(input: z.ZodType): JsonSchema {
  return convert(input, (json) => {
    const [some, none] = json.anyOf ?? [];
    if (Array.isArray(json.type)) json.type = json.type.find((type) => type !== 'null');
    if (none?.type !== 'null') return;
    delete json.anyOf;
    Object.assign(json, { ...some, ...json });
  });
}

/** Objects stay open, as zod has them on input: a client that checks results must not break when a field is added. */
export function outputSchemaOf(output: z.ZodType): JsonSchema {
  return convert(output);
}

function convert(schema: z.ZodType, adjust?: (json: JsonSchema) => void): JsonSchema {
  const known = converted.get(schema);
  if (known) return known;
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      adjust?.(jsonSchema);
      // That a whole number is a safe one is not worth a model's tokens.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  converted.set(schema, json);
  return json;
}

/**
 * A schema for the SDK to list but not to enforce. Its refusal of an argument is bare text with no next step, and
 * results take their types from their schemas, so to check each again would only cost time.
 */
export function listedOnly(schemaOf: () => JsonSchema): StandardSchemaWithJSON {
  const json = (): Record<string, unknown> => ({ type: 'object', ...schemaOf() });
  const validate = (value: unknown): { value: unknown } => ({ value });
  return { '~standard': { version: 1, vendor: 'porchlight', validate, jsonSchema: { input: json, output: json } } };
}
