import { decodeAs } from '../../formats/charset.js';
import { eachMenuLine } from '../../formats/gopher-menu.js';
import { faultOfItem, faultOfTitle, looksLikeMenu } from '../gopher-items.js';
import { advice, type Fault, type Rule, warning } from '../rule.js';

const FOUR_FIELDS = 'Send a type and a title, a selector, a host and a port, with a tab between each.';
const NO_TABS = warning(
  'This line has no tab, so it is not a menu item. Clients hide it, or take its first letter for a type.',
  'Send text as an "i" item with all four fields. If this is a raw gophermap, have the server convert it.',
);
const FEW_FIELDS = warning('This item lacks some of its four fields, so it cannot be followed.', FOUR_FIELDS);
const BARE_INFO = advice('This info line lacks some of its four fields, and strict clients drop it.', FOUR_FIELDS);

export const gopherMenu: Rule = {
  name: 'gopher-menu',
  document({ at, page, body }, _site, report) {
    // A text file behind a link of type 1 is that link's fault.
    if (page.kind !== 'menu' || !looksLikeMenu(body)) return;
    let number = 0;
    for (const bytes of eachMenuLine(body)) {
      // The page leaves out a last line that was cut short.
      if (++number > page.menu.length) return;
      const line = /[^\0-\x7f]/.test(bytes) ? decodeAs(Buffer.from(bytes, 'latin1'), page.charset) : bytes;
      const fault = line === '' ? null : faultOf(line);
      if (fault) report(fault, { at, line: number }, { evidence: line.replaceAll('\t', '⇥') });
    }
  },
};

function faultOf(line: string): Fault | null {
  const [first = '', selector, host, port] = line.split('\t', 4);
  const [type, title] = [first.charAt(0), first.slice(1)];
  if (selector === undefined) return NO_TABS;
  if (type === 'i' || type === '3') return port === undefined ? BARE_INFO : faultOfTitle(title);
  if (host === undefined || port === undefined) return FEW_FIELDS;
  return faultOfItem({ type, title, selector, host: host.trim(), port: port.trim() });
}
