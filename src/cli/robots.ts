import type { Role } from '../gate/consent.js';
import { permissionsAt, type RolePermission } from '../reader/permissions.js';
import { typedUrl } from './arguments.js';
import type { Command, Invocation } from './command.js';
import { paint } from './terminal/output.js';
import { table } from './terminal/table.js';

const PURPOSES: Readonly<Record<Role, string>> = {
  reader: 'read for an assistant',
  search: 'index for search',
  archive: 'keep and show copies',
  linter: 'check for faults',
  webproxy: 'show on the web',
};

export function addRobotsCommand(program: Command): void {
  program
    .command('robots')
    .summary('show what robots.txt allows at a URL')
    .description(
      'Show what each role may do at a URL, and the line of robots.txt that says so. The page itself is not asked for.',
    )
    .argument('<url>')
    .examples('robots example.org/~ash/diary/')
    .reports(runRobots);
}

async function runRobots({ core, signal, report }: Invocation, url: string): Promise<void> {
  report(await permissionsAt(core.gate, typedUrl(url), signal), ({ files, roles }) => {
    const rows = roles.map((each) => [
      each.role,
      PURPOSES[each.role],
      each.allowed ? paint('green', 'yes') : paint('red', 'no'),
      reasonFor(each, files.length > 1),
    ]);
    const sources = files.map((file) => `${file.url}${file.has_rules ? '' : ' (no rules)'}`);
    return `${sources.join('\n')}\n\n${table(['Role', 'May it', '', 'Why'], rows)}`;
  });
}

function reasonFor({ rule, crawl_delay_seconds: delay }: RolePermission, namesFile: boolean): string {
  if (!rule) return delay ? `no rule bars it; ${delay} s between requests` : 'no rule bars it';
  const place = `${namesFile ? `${rule.file} ` : ''}line ${rule.line}`;
  return `${place}: Disallow: ${rule.disallow} (${rule.agent ? `User-agent: ${rule.agent}` : 'for all, as no agent is named'})`;
}
