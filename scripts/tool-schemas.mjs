import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const LIST_SCHEMAS = `
  import { createCore } from './src/gate/core.js';
  import { toolsFor } from './src/mcp/server.js';
  import { schemaOf } from './src/mcp/tool-schemas.js';
  import { loadSettings } from './src/settings/settings.js';

  const tools = toolsFor(createCore(loadSettings({})), true);
  export default Object.fromEntries(
    tools.map((tool) => [tool.name, { input: schemaOf(tool, 'input'), output: schemaOf(tool, 'output') }]),
  );`;

/** The JSON Schemas of every tool, by its name, as JSON. */
export async function toolSchemas() {
  const outfile = resolve('dist/tool-schemas.mjs');
  const stdin = { contents: LIST_SCHEMAS, resolveDir: '.' };
  await build({ stdin, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  const { default: schemas } = await import(pathToFileURL(outfile));
  rmSync(outfile);
  return JSON.stringify(schemas);
}
