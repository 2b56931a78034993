import { AccessLogParser, loggedUrl } from '../../../src/formats/access-log.js';
import type { FuzzTarget } from '../target.js';

export const targets: FuzzTarget[] = [
  {
    name: 'line of an access log',
    samples: [
      '2026-03-01T12:00:00Z\t[::1]\t20\tgemini://h/a',
      '192.0.2.1 h:70 - [01/Mar/2026:12:00:00 +0000] "GET 0/a HTTP/1.0" 200 3 "" ""',
      'Mar  1 12:00:00 h gophernicus[7]: error "No" for request "/a" from 192.0.2.1 (No)',
      '[2026-03-01T12:00:00Z INFO  agate] [::1]:1965 - "gemini://h/\\u{e9}" 20 "text/gemini"',
      '192.0.2.1:5000 GET gemini://h/ 20 text/gemini',
    ],
    parse(input) {
      const request = new AccessLogParser(0).parse(input.toString('latin1'));
      return request && loggedUrl(request.target);
    },
  },
];
