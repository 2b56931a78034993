import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { sharedLibrary } from '../../../src/library/shared-library.js';
import { gemtext } from '../../support/sites.js';
import { day, SITE, testArchive } from './support.js';

// Windows does not let an open file be removed.
it.skipIf(process.platform === 'win32')(
  'is opened once, sees later writes, and empties when the file is removed',
  () => {
    const { library, keep } = testArchive();
    const shared = sharedLibrary(library.core);
    keep('/p', gemtext('a'), day(1));
    expect(sharedLibrary(library.core)).toBe(shared);
    expect(shared.captures.hasCopy(`${SITE}/p`)).toBe(true);
    rmSync(dirname(library.database.file), { recursive: true });
    expect(sharedLibrary(library.core).captures.hasCopy(`${SITE}/p`)).toBe(false);
  },
);
