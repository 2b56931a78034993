import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Each argument has one plain type, since some clients refuse anything else. Null is taken all the same. */
export const inputSchemaOf: (input: z.core.$ZodType) => JsonSchema = converter((json) => json);

export const outputSchemaOf: (output: z.core.$ZodType) => JsonSchema = converter(({ description, ...json }) => ({
  anyOf: [json, { type: 'null' }],
  ...(description && { description }),
}));

/**
 * zod's own converter redoes every part that schemas share, which adds a third to start-up, so it is left with the
 * rarer kinds. Objects stay open: a client that checks results must not break when a field is added.
 */
function converter(orNull: (json: JsonSchema) => JsonSchema): (schema: z.core.$ZodType) => JsonSchema {
  const converted = new WeakMap<z.core.$ZodType, JsonSchema>();

  function convert(schema: z.core.$ZodType): JsonSchema {
    let json = converted.get(schema);
    if (!json) {
      const description = z.globalRegistry.get(schema)?.description;
      json = {
        ...(structureOf((schema as z.core.$ZodTypes)._zod.def, convert, orNull) ?? convertedByZod(schema)),
        ...(description && { description }),
      };
      converted.set(schema, json);
    }
    return json;
  }
  return convert;
}

function structureOf(
  def: z.core.$ZodTypes['_zod']['def'],
  convert: (schema: z.core.$ZodType) => JsonSchema,
  orNull: (json: JsonSchema) => JsonSchema,
): JsonSchema | null {
  switch (def.type) {
    case 'optional':
      return convert(def.innerType);
    case 'nullable':
      return orNull(convert(def.innerType));
    case 'object': {
      const fields = Object.entries(def.shape);
      const required = fields.flatMap(([name, field]) => (field._zod.optin ? [] : name));
      const properties = Object.fromEntries(fields.map(([name, field]) => [name, convert(field)]));
      return { type: 'object', properties, ...(required.length > 0 && { required }) };
    }
    case 'union':
      return { ['discriminator' in def ? 'oneOf' : 'anyOf']: def.options.map(convert) };
    case 'enum':
      return { type: 'string', enum: Object.values(def.entries) };
  }
  if (def.checks?.length || 'format' in def) return null;
  if (def.type === 'array') return { type: 'array', items: convert(def.element) };
  const [only, ...others] = def.type === 'literal' ? def.values : [];
  if (typeof only === 'string' && others.length === 0) return { type: 'string', const: only };
  return def.type === 'string' || def.type === 'number' || def.type === 'boolean' ? { type: def.type } : null;
}

function convertedByZod(schema: z.core.$ZodType): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input' });
  // That a whole number is a safe one is not worth a model's tokens.
  return Object.fromEntries(
    Object.entries(json).filter(([, value]) => Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER),
  );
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
