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

export function whenStopped(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
