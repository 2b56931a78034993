import net from 'node:net';
import { skipsWithout } from './programs.js';

/** A second host for a test. Linux answers on all of 127.0.0.0/8, but macOS only on 127.0.0.1. */
export const SECOND_HOST = '127.0.0.2';

const canBind = await new Promise<boolean>((resolve) => {
  const server = net.createServer().on('error', () => resolve(false));
  server.listen(0, SECOND_HOST, () => server.close(() => resolve(true)));
});

/** For `test.skipIf` on a test that binds 127.0.0.2 or above. Where those are missing, the run says so. */
export const lacksSecondHost = skipsWithout(`the loopback address ${SECOND_HOST}`, canBind);
