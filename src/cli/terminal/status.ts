import { shellWord } from '../../formats/shell-word.js';
import { tryParseUrl } from '../../formats/url.js';
import type { Incomplete } from '../../page/reply.js';
import type { StatusResult } from '../../page/results/fetch.js';
import { reportErrorResult } from './failure.js';
import { print, printJson, remark } from './output.js';

const GAPS: Readonly<Record<Incomplete, string>> = {
  size: 'The page is cut at the size limit. --output FILE saves all of it.',
  time: 'The page is cut: the deadline passed before it ended.',
  disconnect: 'The page is cut: the connection broke.',
  unconfirmed: 'The server did not confirm the end of the page, so it may be cut.',
};

export function remarkOnGap(incomplete: Incomplete | null | undefined): void {
  if (incomplete) remark(GAPS[incomplete]);
}

/** Reports a result that is not a page, with the command that takes the matter further. */
export function reportStatus(result: StatusResult, asJson = false): void {
  if (result.kind === 'error') {
    reportErrorResult(result, asJson);
    return;
  }
  if (result.kind === 'certificate') process.exitCode = 1;
  if (asJson) printJson(result);
  else if (result.kind === 'input') {
    print(`The capsule asks: ${result.prompt}`);
    remark('Answer with --input TEXT.');
  } else if (result.kind === 'redirect') {
    print(`Moved ${result.permanent ? 'for good' : 'for now'} to ${result.new_url}`);
    remark(tryParseUrl(result.new_url) ? 'Fetch that URL to go on.' : 'Porchlight reads only Gemini and Gopher.');
  } else {
    print(
      `The capsule ${result.required ? 'wants an' : 'refuses the'} identity (status ${result.status}): ${result.message}`,
    );
    const create = `Make one with: porchlight identity create NAME --url ${shellWord(result.request_info.url ?? '')}`;
    remark(result.required ? create : 'See which was sent with: porchlight identity list');
  }
}
