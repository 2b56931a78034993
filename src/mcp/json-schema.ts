import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod';

export type JsonSchema = Record<string, unknown>;

const converted = new WeakMap<z.core.$ZodType, JsonSchema>();

/** A schema as the SDK takes it, which converts to JSON only when asked. */
export function advertised(schema: z.ZodType, { isEnforced = true } = {}): StandardSchemaWithJSON {
  const convert = (): JsonSchema => ({ type: 'object', ...jsonSchemaOf(schema) });
  const validate: StandardSchemaWithJSON['~standard']['validate'] = (value) =>
    isEnforced ? schema['~standard'].validate(value) : { value };
  return {
    '~standard': { version: 1, vendor: 'porchlight', validate, jsonSchema: { input: convert, output: convert } },
  };
}

/**
 * JSON Schema in few tokens. zod's own converter redoes every shared part, which costs a sixth of start-up, so it is
 * left with the rarer kinds. Objects stay open: a client that checks results must not break when a field is added.
 */
export function jsonSchemaOf(schema: z.core.$ZodType): JsonSchema {
  let json = converted.get(schema);
  if (!json) {
    const description = z.globalRegistry.get(schema)?.description;
    json = { ...structureOf(schema as z.core.$ZodTypes), ...(description && { description }) };
    converted.set(schema, json);
  }
  return json;
}

function structureOf(schema: z.core.$ZodTypes): JsonSchema {
  const { def } = schema._zod;
  switch (def.type) {
    case 'optional':
      return jsonSchemaOf(def.innerType);
    case 'nullable':
      return orNull(jsonSchemaOf(def.innerType));
    case 'object': {
      const fields = Object.entries(def.shape);
      const required = fields.flatMap(([name, field]) => (field._zod.optin ? [] : name));
      const properties = Object.fromEntries(fields.map(([name, field]) => [name, jsonSchemaOf(field)]));
      return { type: 'object', properties, ...(required.length > 0 && { required }) };
    }
    case 'union':
      return { ['discriminator' in def ? 'oneOf' : 'anyOf']: def.options.map(jsonSchemaOf) };
    case 'enum':
      return { type: 'string', enum: Object.values(def.entries) };
  }
  if (def.checks?.length || 'format' in def) return convertedByZod(schema);
  if (def.type === 'array') return { type: 'array', items: jsonSchemaOf(def.element) };
  if (def.type === 'literal' && def.values.length === 1) return { type: typeof def.values[0], const: def.values[0] };
  return ['string', 'number', 'boolean'].includes(def.type) ? { type: def.type } : convertedByZod(schema);
}

function convertedByZod(schema: z.core.$ZodType): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input' });
  // That a whole number is a safe one is not worth a model's tokens.
  return Object.fromEntries(
    Object.entries(json).filter(([, value]) => Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER),
  );
}

function orNull(json: JsonSchema): JsonSchema {
  if (typeof json.type !== 'string' || 'const' in json) return { anyOf: [json, { type: 'null' }] };
  return { ...json, type: [json.type, 'null'], ...(Array.isArray(json.enum) && { enum: [...json.enum, null] }) };
}
