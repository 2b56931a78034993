import { createPrivateKey } from 'node:crypto';

const ARMOURED_KEY =
  /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\r?\n[\w-]{1,20}: [^\r\n]{0,80}){0,4}(?:\s|\\n){1,40}[A-Za-z\d+/]{60}/;
const DER_SEQUENCE = 0x30;
const LARGEST_KEY_BYTES = 8192;

/** Judged by the bytes, since a .pem is as often a certificate, and a tutorial may show a key's first line. */
export function holdsPrivateKey(body: Buffer): boolean {
  if (body.includes('PRIVATE KEY')) return ARMOURED_KEY.test(body.toString('latin1'));
  if (body[0] !== DER_SEQUENCE || body.length > LARGEST_KEY_BYTES) return false;
  return (['pkcs8', 'pkcs1', 'sec1'] as const).some((type) => {
    try {
      return createPrivateKey({ key: body, format: 'der', type }).type === 'private';
    } catch {
      return false;
    }
  });
}

export function isNamedLikeKey(path: string): boolean {
  return /(^|[/.-])(id_(rsa|dsa|ecdsa|ed25519)|(priv(ate)?[-_]?key|private|key)\.(pem|der|rsa|key)|server\.key)$/i.test(
    path,
  );
}

/** The path of the version-control folder that a path is in, or null. */
export function repositoryOf(path: string): string | null {
  return /^(?:.*?\/)?\.(?:git|hg|svn)(?=\/|$)/.exec(path)?.[0] ?? null;
}

/** What editors, merges and hasty dumps leave behind. */
export function isLeftover(path: string): boolean {
  return /[^/]~$|\.(bak|backup|orig|\w+\.old|sw[op])$|(^|\/)(\.env|\.htpasswd|#[^/]+#|(backup|dump)[\d_-]*\.(sql|tar|tgz|zip)(\.gz)?)$/i.test(
    path,
  );
}
