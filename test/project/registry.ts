import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { listen } from '../support/sites.js';

/** An npm registry on loopback that offers what this checkout has installed, so that installing needs no network. */
export async function localRegistry(): Promise<string> {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const installed = Object.keys(packages)
    .filter((path) => path !== '' && existsSync(path))
    .map((path) => ({ path, manifest: JSON.parse(readFileSync(`${path}/package.json`, 'utf8')) }));

  const server = createServer((request, response) => {
    const asked = decodeURIComponent(request.url.slice(1));
    const [, number] = /^-\/(\d+)\.tgz$/.exec(asked) ?? [];
    if (number) {
      const tar = spawn('tar', ['-cf', '-', '--exclude', './node_modules', '.'], { cwd: installed[number].path });
      tar.stdout.pipe(response);
      return;
    }
    const versions = installed.flatMap(({ manifest }, index) =>
      manifest.name === asked ? [[manifest.version, { ...manifest, dist: { tarball: `${url}/-/${index}.tgz` } }]] : [],
    );
    response.writeHead(versions.length > 0 ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ name: asked, 'dist-tags': {}, versions: Object.fromEntries(versions) }));
  });
  const { url } = await listen(server, 'http');
  return url;
}
