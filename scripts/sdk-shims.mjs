// Stands in for the MCP SDK's Node shims within the bundles. The original loads all of Ajv at start-up, and the
// SDK needs it only to check a person's answer.
import { createRequire } from 'node:module';

export const process = globalThis.process;

export class DefaultJsonSchemaValidator {
  #validator;

  getValidator(schema) {
    const { AjvJsonSchemaValidator } = createRequire(import.meta.url)('@modelcontextprotocol/server/validators/ajv');
    this.#validator ??= new AjvJsonSchemaValidator();
    return this.#validator.getValidator(schema);
  }
}
