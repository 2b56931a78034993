/** The exit status of a command that was stopped, as shells give it. */
export const INTERRUPTED = 130;

/** Aborts at the first Ctrl-C or SIGTERM, so that work can be saved. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    // Not at once: write-file-atomic listens too, and ends the process if it finds itself the only listener.
    process.nextTick(() => process.off('SIGINT', stop).off('SIGTERM', stop));
    controller.abort();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}

/** Leaves a server running until the signal aborts. */
export async function closeWhenStopped(server: { close(): Promise<void> }, signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  await server.close();
}
