import type { Environment } from './places.js';

/** That the person has set a proxy. Its URL can hold a password, so it is not kept. */
export interface ProxySetting {
  /** The variable that is set, as it was spelled. */
  readonly variable: string;
  /** The entries of NO_PROXY. */
  readonly exceptions: readonly string[];
}

/** HTTP_PROXY and HTTPS_PROXY are not among them, because they say nothing about other protocols. */
const PROXY_VARIABLE = /^(all_proxy|socks5?_(proxy|server))$/i;

export function proxyIn(env: Environment): ProxySetting | null {
  const named = (pattern: RegExp): string[] =>
    Object.keys(env).filter((name) => pattern.test(name) && env[name]?.trim());
  const [variable] = named(PROXY_VARIABLE);
  if (!variable) return null;
  return { variable, exceptions: named(/^no_proxy$/i).flatMap((name) => env[name]?.match(/[^\s,;]+/g) ?? []) };
}
