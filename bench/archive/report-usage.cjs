// Loaded into a measured process, to print what it used as it exits.
const { readFileSync, writeSync } = require('node:fs');

process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  // On Linux, maxRSS starts from that of the parent.
  const peak =
    process.platform === 'linux' ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1] : maxRSS;
  writeSync(2, JSON.stringify({ peakMiB: peak / 1024, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 }));
});
