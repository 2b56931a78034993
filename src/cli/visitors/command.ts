import { Option } from 'commander';
import type { Command } from '../command.js';
import { withSurgeRules } from '../server-options.js';
import type { VisitorsFlags } from './run.js';

export function addVisitorsCommand(program: Command): void {
  const command = program
    .command('visitors')
    .summary("find the crawlers in your server's log")
    .description(
      'Find the crawlers in the logs of molly-brown, Gophernicus, Agate or gmid, and show whom the surge guard would ban. It makes no request and stores nothing.',
    )
    .argument('[log...]', 'plain or gzipped, in any order; none, or -, is standard input')
    .option('--robots <file>', "your site's robots.txt, to see who breaks it");
  withSurgeRules(command)
    .addOption(new Option('--offenders', 'print only their addresses, for a firewall or fail2ban').conflicts('json'))
    .examples('visitors /var/log/gophernicus.log* --robots /srv/gopher/robots.txt', 'visitors access.log --offenders')
    .reports<VisitorsFlags, [string[]]>(async (call, logs) => {
      if (logs.length === 0 && process.stdin.isTTY) command.error('error: name a log, or pipe one in');
      await (await import('./run.js')).runVisitors(call, logs);
    });
}
