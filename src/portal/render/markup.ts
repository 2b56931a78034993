import { escapeUTF8 } from 'entities/escape';
import { cleanBody } from '../../formats/clean-text.js';

/** HTML that the portal wrote. Anything else that is placed in a template is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

export function html(template: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(template.reduce((source, piece, index) => source + sourceOf(parts[index - 1]) + piece));
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join('');
  return part || part === 0 ? escapeUTF8(cleanBody(String(part))) : '';
}
