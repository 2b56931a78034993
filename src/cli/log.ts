import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { LOG_LEVELS, type Log } from '../errors/log.js';
import { fileError } from '../errors/system.js';
import { cleanLine } from '../formats/clean-text.js';
import type { Settings } from '../settings/settings.js';

/** A log on stderr, and in the log file if there is one. Stdout belongs to results and to the protocol. */
export function createLog({ general, places }: Settings, format: 'json' | 'text'): Log {
  const threshold = LOG_LEVELS.indexOf(general.logLevel);
  const append = places.logFile ? appenderTo(places.logFile) : null;
  return (level, message, fields = {}) => {
    if (LOG_LEVELS.indexOf(level) < threshold) return;
    const timestamp = new Date().toISOString();
    const pairs = Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : ` ${name}=${value}`));
    const line =
      format === 'json'
        ? JSON.stringify({ timestamp, level: level.toLowerCase(), event: message, ...fields })
        : cleanLine(`${level.toLowerCase()}: ${message}${pairs.join('')}`);
    process.stderr.write(`${line}\n`);
    append?.(format === 'json' ? line : `${timestamp} ${line}`);
  };
}

function appenderTo(file: string): (line: string) => void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, '', { mode: 0o600 });
  } catch (error) {
    throw fileError(error, file);
  }
  return (line) => {
    try {
      appendFileSync(file, `${line}\n`, { mode: 0o600 });
    } catch {
      // The line is on stderr already, and a full disk is no reason to stop serving.
    }
  };
}
