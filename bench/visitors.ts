// The built `porchlight visitors` on a long log, against a bare reader of its lines: npm run bench -- visitors [--lines N]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { reportFigure, reportRatio } from './support/report.js';
import { ROBOTS_TXT, writeLog } from './visitors/log.js';

const { values } = parseArgs({ options: { lines: { type: 'string', default: '10000000' } } });
const lines = Number(values.lines);
const BIN = fileURLToPath(new URL('../dist/porchlight.cjs', import.meta.url));
const [SPEED, MEMORY] = [{ atLeast: 200_000 }, { atMost: 400 }];
const TELL_USAGE = `process.on('exit', () => require('fs').writeSync(3, JSON.stringify(process.resourceUsage())));`;
const BARE_READER = `require('readline').createInterface({ input: require('fs').createReadStream(process.argv[1]) }).on('line', () => {});`;

const top = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));
const [log, robots, preload] = ['access.log', 'robots.txt', 'usage.cjs'].map((name) => join(top, name)) as [
  string,
  string,
  string,
];

/** By the processor time of the whole process, start-up and garbage collection included. */
function measure(count: number, args: string[]): { linesASecond: number; peakMiB: number } {
  const { status, output } = spawnSync(process.execPath, ['--require', preload, ...args], {
    stdio: ['ignore', 'ignore', 'inherit', 'pipe'],
  });
  if (status !== 0) throw new Error('The command failed.');
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(String(output[3]));
  return { linesASecond: (1e6 * count) / (userCPUTime + systemCPUTime), peakMiB: maxRSS / 1024 };
}

function replay(count: number, server: Parameters<typeof writeLog>[2], novelty = 0.1): ReturnType<typeof measure> {
  writeLog(log, count, server, novelty);
  return measure(count, [BIN, 'visitors', log, '--robots', robots, '--bot-paths', '/cgi-bin/']);
}

try {
  writeFileSync(robots, ROBOTS_TXT);
  writeFileSync(preload, TELL_USAGE);
  const long = replay(lines, 'molly-brown');
  const bare = measure(lines, ['--eval', BARE_READER, log]);
  reportFigure(`${lines.toLocaleString('en')} lines of molly-brown, lines a second`, long.linesASecond, SPEED);
  reportRatio('The same: a bare readline / visitors', bare.linesASecond, long.linesASecond);
  reportFigure('The same, peak MiB', long.peakMiB, MEMORY);
  const syslog = replay(lines / 5, 'gophernicus');
  reportFigure('A fifth as many of Gophernicus in syslog, lines a second', syslog.linesASecond, SPEED);
  const crowd = replay(lines / 20, 'molly-brown', 1);
  reportFigure('A twentieth as many, each with a new address and URL, lines a second', crowd.linesASecond);
  reportFigure('The same, peak MiB', crowd.peakMiB, MEMORY);
} finally {
  rmSync(top, { recursive: true, force: true });
}
