export const [HOUR, DAY] = [3600, 86_400];
export const ROBOTS_TXT = 'User-agent: *\nDisallow: /diary\n';

/** A line of molly-brown's log. */
export const line = (address: string, second: number, path: string) =>
  `${new Date(Date.UTC(2026, 2, 1, 0, 0, second)).toISOString().replace('.000', '')}\t${address}\t20\tgemini://ash.example${path}\n`;

export const many = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join('');

export const flood = (address: string, from = 0) => many(200, (n) => line(address, from + n / 10, `/log/${n}.gmi`));

/** Asks for 22 pages at once, twice an hour. */
export const subscriber = (address: string) =>
  many(12, (poll) => many(22, (n) => line(address, (poll * HOUR) / 2, `/topic/${n}/`)));
