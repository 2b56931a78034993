import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { fileError } from '../errors/system.js';
import { decodeText } from '../formats/charset.js';
import type { Environment } from '../settings/places.js';

/** The process's environment, over the variables of a `.env` file if one was named. */
export function environmentWith(file: string | undefined): Environment {
  if (file === undefined) return process.env;
  try {
    const text = decodeText(readFileSync(file)).text.replace(/\r\n?/g, '\n');
    return { ...parseEnv(text), ...process.env };
  } catch (error) {
    throw fileError(error, file);
  }
}
