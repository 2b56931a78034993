import { existsSync } from 'node:fs';
import { PorchlightError } from '../errors/error.js';
import { counted } from '../formats/quantities.js';
import { copyState } from '../store/state/copy.js';
import { sqliteState } from '../store/state/state.js';
import type { Command } from './command.js';

export function addStateCommands(program: Command): void {
  program
    .command('copy-state')
    .summary('copy pins, identities, holds and followed sites into PostgreSQL')
    .description(
      'Copy state.db into the database at PORCHLIGHT_DATABASE_URL. The file is left as it is, and so is what the database already has.',
    )
    .examples('copy-state --env-from production.env')
    .reports(async ({ core: { settings, state, clock }, report }) => {
      const location = settings.places.stateFile;
      if (!settings.general.databaseUrl) {
        const nextStep = 'Set it to the postgres:// URL of the database to copy into.';
        throw new PorchlightError('INVALID_SETTING', 'PORCHLIGHT_DATABASE_URL is not set.', { nextStep });
      }
      if (!existsSync(location)) {
        const nextStep = 'If the state is in another folder, set PORCHLIGHT_DATA_DIR.';
        throw new PorchlightError('FILE_ERROR', 'There is no local state to copy.', { nextStep, location });
      }
      const local = sqliteState(location, clock.now).sql;
      const copied = await copyState(local, state.sql).finally(() => local.close());
      report(copied, ({ pins, identities, holds, follows, conflicts }) => [
        `Copied ${counted(pins, 'pin')}, ${counted(identities, 'identity', 'identities')}, ${counted(holds, 'hold')} and ${counted(follows, 'followed site')}.`,
        ...conflicts.map((conflict) => `In the database, ${conflict}.`),
      ]);
    });
}
