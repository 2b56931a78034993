import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import { decodeText } from '../formats/charset.js';
import type { Environment } from '../settings/places.js';

/** One of Porchlight's variables, in any case, before any comment or value on its line. */
const OWN_VARIABLE = /^[^#=]*?\b((?:GEMINI|GOPHER|PORCHLIGHT)_\w+|ALL_PROXY)/i;

/** The process's environment, over the variables of a `.env` file if one was named. */
export function environmentWith(file: string | undefined): Environment {
  if (file === undefined) return process.env;
  // An empty variable is the same as none, so it must not hide the file's.
  const given = Object.entries(process.env).filter(([, value]) => value?.trim());
  return { ...readVariables(file), ...Object.fromEntries(given) };
}

function readVariables(file: string): Environment {
  const text = readText(file);
  const variables = parse(text);
  // The parser skips a line that it cannot read, and that line may be an allow-list.
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const name = OWN_VARIABLE.exec(line)?.[1];
    if (name === undefined || name in variables) continue;
    throw new PorchlightError('INVALID_SETTING', `Line ${index + 1} of ${file} names ${name}, but does not set it.`, {
      nextStep: `Write it as ${name}=VALUE, or start the line with # to leave it out.`,
    });
  }
  return variables;
}

function readText(file: string): string {
  try {
    return decodeText(readFileSync(file)).text;
  } catch (error) {
    throw fileError(error, file);
  }
}
