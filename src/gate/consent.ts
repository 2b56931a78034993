import type { RobotsGroup } from '../formats/robots.js';
import { ruleMatches, spellingsOf, userFolderOf } from '../formats/robots-match.js';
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
    const spellings = spellingsOf(url, file.folder);
    for (const { group, agent } of bindings(file, url.scheme, roles, options)) {
      const rule = group.disallows.find((each) => ruleMatches(each, spellings));
      if (rule) return { folder: file.folder, line: rule.line, agent, path: rule.path };
    }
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
  return bindings(file, scheme, roles, options).reduce(
    (most, { group }) => Math.max(most, group.crawlDelaySeconds ?? 0),
    0,
  );
}

function filesFor(files: readonly FolderRules[], url: SiteUrl): FolderRules[] {
  return files.filter(({ folder, groups }) => groups.length > 0 && (folder === '/' || folder === userFolderOf(url)));
}

function bindings(file: FolderRules, scheme: Scheme, roles: readonly Role[], options?: ConsentOptions): Binding[] {
  if (file.groups.length === 0) return [];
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
function welcomesPorchlight({ groups }: FolderRules): boolean {
  const own = groups.filter(({ agents }) => agents.includes(OWN_AGENT));
  const saysYes = ({ disallows, allows }: RobotsGroup): boolean =>
    disallows.length > 0 && allows.length === 0 && disallows.every(({ path }) => path === '');
  return own.length > 0 && own.every(saysYes);
}
