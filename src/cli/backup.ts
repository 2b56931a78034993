import { formatBytes } from '../formats/quantities.js';
import type { Command } from './command.js';

export function addBackupCommand(program: Command): void {
  program
    .command('backup')
    .summary('copy your library, pins and identities')
    .description(
      'Copy the data folder to another folder. Other commands can go on running. To restore, stop them, use the copy as the data folder, and run recheck.',
    )
    .argument('<dir>')
    .option('--force', 'replace an earlier backup in that folder')
    .examples('backup /backups/porchlight --force')
    .reports<{ force?: boolean }, [string]>(async ({ core, options, report }, folder) => {
      const { backUp } = await import('../library/backup.js');
      report(await backUp(core, folder, options), ({ files }) => [
        `Backed up to ${folder}:`,
        ...files.map(({ name, bytes }) => `  ${name} (${formatBytes(bytes)})`),
        'It can hold private keys, and pages that their owners later withdraw. Keep it safe, and not for long.',
      ]);
    });
}
