/** Quotes text for a command that a person may paste. A server chooses its URLs, and they can hold `;` or `$(`. */
export function shellWord(text: string): string {
  return /^[\w%+,./:=@~-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
