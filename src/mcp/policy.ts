import type { McpServer } from '@modelcontextprotocol/server';
import type { SettingTable } from '../settings/kinds.js';
import type { Settings } from '../settings/settings.js';
import { SECTIONS, snakeCase } from '../settings/table.js';

const POLICY_URI = 'gopher-mcp://policy';

export function addPolicy(server: McpServer, settings: Settings): void {
  const about = {
    title: 'Fetch policy',
    description: 'The limits and rules that this server fetches under.',
    mimeType: 'text/plain',
  };
  server.registerResource('fetch_policy', POLICY_URI, about, () => {
    const sections = [
      section('Gopher', SECTIONS.gopher.table, settings.gopher),
      section('Gemini', SECTIONS.gemini.table, settings.gemini),
    ];
    const text = `Porchlight fetch policy\n\n${sections.join('\n\n')}\n`;
    return { contents: [{ uri: POLICY_URI, mimeType: 'text/plain', text }] };
  });
}

function section(title: string, table: SettingTable, values: Readonly<Record<string, unknown>>): string {
  const lines = Object.entries(values).map(([key, value]) => {
    const concealed = value === null ? '<default>' : '<configured>';
    return `  ${snakeCase(key)} = ${table[key]?.concealed ? concealed : asPython(value)}`;
  });
  return [`[${title}]`, ...lines.sort()].join('\n');
}

/** gopher-mcp wrote Python's notation, and what reads this resource may rely on it. */
function asPython(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asPython).join(', ')}]`;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return typeof value === 'string' ? `'${value}'` : String(value ?? 'None');
}
