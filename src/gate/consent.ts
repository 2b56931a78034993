import type { RobotsGroup, RobotsRule } from '../formats/robots.js';
import { RuleSet, spellingsOf } from '../formats/robots-match.js';
import { userFolderOf } from '../formats/site.js';
import type { Scheme, SiteUrl } from '../formats/url.js';

/** `webproxy` goes beside another role, for whatever is shown over HTTP. */
export const ROLES = ['reader', 'search', 'archive', 'linter', 'webproxy'] as const;
export type Role = (typeof ROLES)[number];

export const AI_AGENTS: readonly string[] = [
  'anthropic-ai',
  'applebot-extended',
  'bytespider',
  'ccbot',
  'chatgpt-user',
  'claude-code',
  'claude-searchbot',
  'claude-user',
  'claude-web',
  'claudebot',
  'cohere-ai',
  'google-extended',
  'gptbot',
  'meta-externalagent',
  'mistralai-user',
  'oai-searchbot',
  'perplexity-user',
  'perplexitybot',
];
export const OWN_AGENT = 'porchlight';
export const LINT_AGENT = 'porchlight-lint';

/** The rules of one robots.txt, and the folder that it speaks for: `/`, or a user's such as `/~name/`. */
export interface FolderRules {
  readonly folder: string;
  readonly groups: readonly RobotsGroup[];
}

/** The line that says no. `agent` and `path` are the owner's words, so they stay out of messages. */
export interface Refusal {
  readonly folder: string;
  readonly line: number;
  /** Null for a rule that comes before any User-agent line. */
  readonly agent: string | null;
  readonly path: string;
}

export interface ConsentOptions {
  /** Only the live reader may ever pass false. */
  readonly honourAiAgents?: boolean;
}

interface Binding {
  readonly group: RobotsGroup;
  readonly agent: string | null;
}

type BoundRules = RuleSet<RobotsRule & Pick<Binding, 'agent'>>;

/** What one file asks of one kind of visitor. */
interface CompiledRules {
  readonly bindings: readonly Binding[];
  readonly delaySeconds: number;
  /** Compiled when a URL is first judged. */
  rules?: BoundRules;
}

/** By a file's groups, then by the kind of visitor. Parsed groups never change, so each is worked out once. */
const policies = new WeakMap<readonly RobotsGroup[], Map<string, CompiledRules>>();
/** By the first group that binds. Roles that the same groups bind share one policy, as do copies of a list of groups. */
const sharedPolicies = new WeakMap<RobotsGroup, CompiledRules[]>();

/** The names that a role answers to, besides `*` and Porchlight's own. */
export function agentsOf(
  role: Role,
  scheme: Scheme,
  { honourAiAgents = true }: ConsentOptions = {},
): readonly string[] {
  const onGemini = scheme === 'gemini';
  switch (role) {
    case 'reader':
      return ['gopher-mcp', ...(onGemini ? ['webproxy', 'indexer'] : []), ...(honourAiAgents ? AI_AGENTS : [])];
    case 'search':
      return onGemini ? ['indexer'] : ['indexer', 'veronica'];
    case 'archive':
      return ['archiver'];
    case 'linter':
      return ['researcher'];
    case 'webproxy':
      return ['webproxy'];
  }
}

/** The folders whose robots.txt speaks for a URL: the top of its host, and any user's folder that it is in. */
export function ruleFoldersOf(url: SiteUrl): string[] {
  const own = userFolderOf(url);
  return own ? ['/', own] : ['/'];
}

export function invitesLinter({ groups }: FolderRules): boolean {
  return groups.some(({ agents }) => agents.includes(LINT_AGENT));
}

/** The first rule that bars the URL to any of the roles, or null. Files for other users' folders are passed over. */
export function refusalOf(
  files: readonly FolderRules[],
  url: SiteUrl,
  roles: readonly Role[],
  options?: ConsentOptions,
): Refusal | null {
  if (/^\/?robots\.txt$/.test(url.path) && url.query === null) return null;
  for (const file of filesFor(files, url)) {
    const policy = policyOf(file, url.scheme, roles, options);
    if (policy.bindings.length === 0) continue;
    policy.rules ??= compile(policy.bindings);
    const rule = policy.rules.firstMatch(spellingsOf(url, file.folder));
    if (rule) return { folder: file.folder, line: rule.line, agent: rule.agent, path: rule.path };
  }
  return null;
}

/** The longest Crawl-delay that binds these roles in one file; 0 if there is none. */
export function crawlDelayOf(
  file: FolderRules,
  scheme: Scheme,
  roles: readonly Role[],
  options?: ConsentOptions,
): number {
  return policyOf(file, scheme, roles, options).delaySeconds;
}

function filesFor(files: readonly FolderRules[], url: SiteUrl): FolderRules[] {
  return files.filter(({ folder, groups }) => groups.length > 0 && (folder === '/' || folder === userFolderOf(url)));
}

function policyOf(file: FolderRules, scheme: Scheme, roles: readonly Role[], options?: ConsentOptions): CompiledRules {
  const visitor = `${scheme} ${roles} ${options?.honourAiAgents ?? true}`;
  const known = policies.get(file.groups) ?? new Map<string, CompiledRules>();
  const policy = known.get(visitor) ?? sharedPolicy(bindingsOf(file, scheme, roles, options));
  policies.set(file.groups, known.set(visitor, policy));
  return policy;
}

function sharedPolicy(bindings: readonly Binding[]): CompiledRules {
  const first = bindings[0]?.group;
  if (!first) return { bindings, delaySeconds: 0 };
  const known = sharedPolicies.get(first) ?? [];
  const isSame = ({ bindings: others }: CompiledRules): boolean =>
    others.length === bindings.length &&
    others.every(({ group, agent }, index) => group === bindings[index]?.group && agent === bindings[index].agent);
  const same = known.find(isSame);
  if (same) return same;
  const delaySeconds = bindings.reduce((most, { group }) => Math.max(most, group.crawlDelaySeconds ?? 0), 0);
  const policy = { bindings, delaySeconds };
  sharedPolicies.set(first, [...known, policy]);
  return policy;
}

function compile(bindings: readonly Binding[]): BoundRules {
  return new RuleSet(
    bindings.flatMap(({ group, agent }) => group.disallows.map(({ path, line }) => ({ path, line, agent }))),
  );
}

function bindingsOf(file: FolderRules, scheme: Scheme, roles: readonly Role[], options?: ConsentOptions): Binding[] {
  const isInvited = roles.includes('linter') && invitesLinter(file);
  const isLinterAlone = isInvited && roles.every((role) => role === 'linter' || role === 'webproxy');
  const names = new Set(
    roles.flatMap((role) => (role === 'linter' && isInvited ? LINT_AGENT : agentsOf(role, scheme, options))),
  );
  if (!isLinterAlone) names.add(OWN_AGENT);
  if (!isLinterAlone && !welcomesPorchlight(file)) names.add('*');

  return file.groups.flatMap((group): Binding[] => {
    if (group.agents.length === 0) return isLinterAlone ? [] : [{ group, agent: null }];
    const agent = group.agents.find((name) => names.has(name));
    return agent ? [{ group, agent }] : [];
  });
}

/** The one way to say yes: a group for Porchlight whose only rule is an empty Disallow. */
export function welcomesPorchlight({ groups }: FolderRules): boolean {
  const own = groups.filter(({ agents }) => agents.includes(OWN_AGENT));
  const saysYes = ({ disallows, allows }: RobotsGroup): boolean =>
    disallows.length > 0 && allows.length === 0 && disallows.every(({ path }) => path === '');
  return own.length > 0 && own.every(saysYes);
}

/** The rule for `*` that would keep the URL out of search or the archive, if the file did not welcome Porchlight. */
export function liftedByWelcome(file: FolderRules, url: SiteUrl): Refusal | null {
  const isBarredAnyway = refusalOf([file], url, ['search']) && refusalOf([file], url, ['archive']);
  if (isBarredAnyway || !welcomesPorchlight(file)) return null;
  const groups = file.groups.filter(({ agents }) => !agents.includes(OWN_AGENT) && agents.includes('*'));
  return refusalOf([{ folder: file.folder, groups }], url, ['search']);
}
