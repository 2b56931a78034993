// A made-up month of a busy site, as molly-brown or Gophernicus would log it.
import { closeSync, openSync, writeSync } from 'node:fs';
import { seededRandom } from '../support/random.js';

export const ROBOTS_TXT = 'User-agent: *\nDisallow: /diary/\nDisallow: /cgi-bin/\n';

const PAGES = 5000;
const START = Date.UTC(2026, 2, 1);
const LINES_A_SECOND = 4;

type Request = readonly [address: string, path: string];

/** Six crawlers, 500 feed readers on IPv6 and 5,000 other addresses, who ask for some pages far more than for others. */
function requestAt(line: number, novelty: number, random: () => number): Request {
  const below = (count: number): number => Math.floor(random() * count);
  const page = `/${random() < 0.1 ? 'diary' : 'log'}/${Math.floor(PAGES * random() ** 3)}.gmi`;
  if (random() < novelty) {
    const [ipv4, ipv6] = [`10.${below(256)}.${below(256)}.${below(256)}`, `2001:db8:${below(9999)}:${below(9999)}::1`];
    return [random() < 0.8 ? ipv4 : ipv6, `/cgi-bin/calendar/${line}`];
  }
  const draw = random();
  if (draw < 0.25) return [`2001:db8:0:${below(500)}::1`, '/atom.xml'];
  if (draw < 0.75) return [`198.51.100.${below(6)}`, random() < 0.001 ? '/robots.txt' : page];
  return [`172.16.${below(20)}.${below(256)}`, page];
}

/** `novelty` is the share of lines whose address and URL are never seen again. */
export function writeLog(file: string, lines: number, server: 'molly-brown' | 'gophernicus', novelty: number): void {
  const [descriptor, random] = [openSync(file, 'w'), seededRandom(1)];
  let [pending, time] = ['', ''];
  for (let line = 0; line < lines; line++) {
    if (line % LINES_A_SECOND === 0) time = new Date(START + (1000 * line) / LINES_A_SECOND).toISOString().slice(0, 19);
    const [address, path] = requestAt(line, novelty, random);
    pending +=
      server === 'molly-brown'
        ? `${time}Z\t${address.includes(':') ? `[${address}]` : address}\t20\tgemini://ash.example${path}\n`
        : `${time}.000000+00:00 ash gophernicus[${line % 32_768}]: request for "gopher://ash.example:70/0${path}" from ${address}\n`;
    if (pending.length < 1_000_000 && line < lines - 1) continue;
    writeSync(descriptor, pending);
    pending = '';
  }
  closeSync(descriptor);
}
