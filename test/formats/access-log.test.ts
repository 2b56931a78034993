import { expect, test } from 'vitest';
import { AccessLogParser, loggedUrl } from '../../src/formats/access-log.js';

const NOON = Date.UTC(2026, 2, 1, 12, 0, 7);
const LOCAL_NOON = new Date(2026, 2, 1, 12, 0, 7).getTime();
const [GEMINI, GOPHER] = ['gemini://ash.example/a.gmi', 'gopher://ash.example/0/a%20b.txt'];
const [V4, V6] = ['192.0.2.1', '2001:db8::1'];
const WEB_TIME = '01/Mar/2026:13:00:07 +0100';

function read(line: string, writtenAt = NOON) {
  const request = new AccessLogParser(writtenAt).parse(line);
  return request && [request.format, request.time, request.address, loggedUrl(request.target)?.href];
}

test.each([
  [`2026-03-01T12:00:07Z\t${V4}\t20\t${GEMINI}`, 'molly-brown', NOON, V4, GEMINI],
  [`2026-03-01T07:00:07-05:00\t[${V6}]\t59\t-`, 'molly-brown', NOON, V6, undefined],
  [`2026-03-01T12:00:07Z\t${V4}\t53`, 'molly-brown', NOON, V4, undefined],
  [
    `Mar 01 13:00:09 ash molly-brown[7]: 2026-03-01T12:00:07Z        ${V4}        20        ${GEMINI}`,
    'molly-brown',
    NOON,
    V4,
    GEMINI,
  ],
  [
    `Mar  1 13:00:09 ash molly-brown[7]: 2026-03-01T12:00:07Z#011${V4}#01120#011${GEMINI}`,
    'molly-brown',
    NOON,
    V4,
    GEMINI,
  ],
  [
    `${V6} ash.example:70 - [${WEB_TIME}] "GET 0/a b.txt HTTP/1.0" 200 3 "" "Unknown gopher client"`,
    'gophernicus',
    NOON,
    V6,
    GOPHER,
  ],
  [
    `Mar  1 12:00:07 ash gophernicus[7]: request for "gopher://ash.example:70/0/a b.txt" from ${V4}`,
    'gophernicus-syslog',
    LOCAL_NOON,
    V4,
    GOPHER,
  ],
  [
    `2026-03-01T13:00:07.250000+01:00 ash gophernicus[7]: request for "gophers://ash.example:70/0/a b.txt" from ${V6}`,
    'gophernicus-syslog',
    NOON + 250,
    V6,
    GOPHER,
  ],
  [
    `2026-03-01T12:00:07+0000 ash gophernicus[7]: error "File or directory not found! " for request "/x" from ${V4} (No such file or directory)`,
    'gophernicus-syslog',
    NOON,
    V4,
    'gopher://localhost/0/x',
  ],
  [`[2026-03-01T12:00:07Z INFO  agate] 192.0.2.9:1965 ${V4} "${GEMINI}" 20 "text/gemini"`, 'agate', NOON, V4, GEMINI],
  [
    `[2026-03-01T12:00:07Z INFO  agate] [::1]:1965 - "${GEMINI}?caf\\u{e9}\\'" 20 "text/gemini"`,
    'agate',
    NOON,
    null,
    `${GEMINI}?caf%C3%A9'`,
  ],
  [
    `[2026-03-01T12:00:07Z WARN  agate] [::1]:1965 ${V6} "" 00 "TLS error" error:tls handshake eof`,
    'agate',
    NOON,
    V6,
    undefined,
  ],
  [`[2026-03-01T12:00:07Z INFO  agate] unix:/run/agate - "${GEMINI}" 20 "text/gemini"`, 'agate', NOON, null, GEMINI],
  [`${V6}:50123 GET ${GEMINI} 20 text/gemini`, 'gmid', null, V6, GEMINI],
  [`Mar  1 12:00:07 ash daemon.info gmid[7]: ${V4}:50123 GET ${GEMINI} 20 text/gemini`, 'gmid', LOCAL_NOON, V4, GEMINI],
  [`Mar  1 12:00:07 ash gmid[7]: ${V4}:50123 GET  59 bad request`, 'gmid', LOCAL_NOON, V4, undefined],
  [`${V4} - elm [${WEB_TIME}] "${GEMINI}" 20 0 "-" ""`, 'gmid', NOON, V4, GEMINI],
  [`ash.example ${V4} - - ${WEB_TIME} "${GEMINI}" 20 0`, 'gmid', NOON, V4, GEMINI],
  [`2026-03-01T13:00:07+0100 ${V4} - ash.example ${GEMINI} 0 0 20 text/gemini`, 'gmid', NOON, V4, GEMINI],
])('%s', (line, ...expected) => {
  expect(read(line)).toEqual(expected);
});

test.each([
  '[2026-03-01T12:00:07Z INFO  agate] Started listener on [::]:1965',
  `Mar  1 12:00:07 ash sshd[7]: Invalid user request for "gopher://a/1/" from ${V4}`,
  `2026-02-30T12:00:07Z\t${V4}\t20\t${GEMINI}`,
  `2026-03-01T12:00:07Z\t192.0.2.999\t20\t${GEMINI}`,
])('%s is no request', (line) => {
  expect(read(line)).toBeNull();
});

test('an address within a selector is not taken for the visitor', () => {
  const line = `Mar  1 12:00:07 ash gophernicus[7]: error "No! " for request "/x" from 192.0.2.9 (" from ${V4} (No)`;
  expect(read(line)[2]).toBe(V4);
});

test("syslog's December is last year's in a file that was written in January", () => {
  const [, time] = read(`Dec 31 23:59:59 ash gmid[7]: ${V4}:1 GET ${GEMINI} 20 x`, Date.UTC(2027, 0, 3));
  expect(time).toBe(new Date(2026, 11, 31, 23, 59, 59).getTime());
});
