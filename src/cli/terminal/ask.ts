import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Asks the person at the terminal for one line. A secret is not echoed. */
export async function ask(question: string, signal: AbortSignal, { secret = false } = {}): Promise<string> {
  const muted = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: secret ? muted : process.stderr, terminal: true });
  // While it reads a line the terminal is raw, and Ctrl-C is only a key.
  terminal.on('SIGINT', () => process.emit('SIGINT'));
  if (secret) process.stderr.write(`${question} `);
  try {
    return await terminal.question(`${question} `, { signal });
  } finally {
    terminal.close();
    if (secret) process.stderr.write('\n');
  }
}
