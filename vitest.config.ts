import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // No test mocks a module, so files can share a process and load the sources once.
    isolate: false,
    // Much of a test's time is spent waiting on sockets and other processes.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
  },
});
