// Runs every benchmark in this folder, or one with its own options: npm run bench -- NAME [OPTION…]
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const all = readdirSync(new URL('.', import.meta.url)).flatMap((file) =>
  file.endsWith('.ts') ? file.slice(0, -3) : [],
);
const [chosen, ...options] = process.argv.slice(2);
if (chosen && !all.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". Choose one of: ${all.join(', ')}.`);
  process.exit(2);
}

// A proxy would stop every request, and a setting could change a figure or point a benchmark at real data.
const SETTING = /^((PORCHLIGHT|GEMINI|GOPHER)_|all_proxy$|socks5?_(proxy|server)$)/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !SETTING.test(name)));

for (const name of chosen ? [chosen] : all) {
  console.log(`\n# ${name}`);
  const script = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, ['--expose-gc', '--import', 'tsx', script, ...options], {
    env,
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
