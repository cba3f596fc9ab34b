import { existsSync, readdirSync } from "node:fs";
import { AnsibleConfig, findAnsibleConfig, isOn, listOf, type Setting } from "../../base/ansible-config.ts";
import { type Problem, Refusal } from "../../base/errors/problem.ts";
import { PLUGIN_KINDS } from "../../modules/ansible/installation.ts";
import { problemAt, refusedSettings } from "./refused.ts";
import type { RunConfig } from "./settings.ts";

/** What ansible.cfg and the `ANSIBLE_*` variables say to a playbook. */
export interface Configured {
  source: AnsibleConfig;
  config: Omit<RunConfig, "variables">;
  /** The defaults of these flags. */
  flags: { user?: string; privateKey?: string; become?: boolean; tags: string[]; skipTags: string[] };
  inventory?: Setting & { paths: string[] };
  /** The files of an inventory's folder that are no part of it. */
  ignored: string[];
  /** Why files that Ansible looks at first were not used. */
  passedOver: string[];
  warnings: Problem[];
}

/** Reads settings by their type, and gathers what is wrong with them. */
class Reader {
  readonly problems: Problem[] = [];

  constructor(private readonly source: AnsibleConfig) {}

  text(names: string): string | undefined {
    return this.source.setting(names)?.text || undefined;
  }

  /** For names, of which a comment must not become a part. */
  words(names: string): Setting | undefined {
    const setting = this.source.setting(names);
    if (setting && /\s#/.test(setting.text)) this.problems.push(problemAt(setting, "holds a #", COMMENTS));
    return setting?.text ? setting : undefined;
  }

  flag(names: string): boolean | undefined {
    const setting = this.source.setting(names);
    if (setting && !/^(y|yes|on|1|true|t|n|no|off|0|false|f|)$/i.test(setting.text))
      this.problems.push(problemAt(setting, `must be true or false, not "${setting.text}"`, COMMENTS));
    return setting && isOn(setting);
  }

  count(names: string, least: number, most = Number.MAX_SAFE_INTEGER): number | undefined {
    const setting = this.source.setting(names);
    if (!setting?.text) return undefined;
    const count = /^\d+$/.test(setting.text) ? Number(setting.text) : Number.NaN;
    if (count >= least && count <= most) return count;
    const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `${least} or more`;
    this.problems.push(
      problemAt(setting, `must be a whole number, ${range}, not "${setting.text}"`, COMMENTS),
    );
    return undefined;
  }

  choice(names: string, ...choices: string[]): string | undefined {
    const setting = this.source.setting(names);
    if (setting && !choices.includes(setting.text))
      this.problems.push(
        problemAt(setting, `must be one of ${choices.join(", ")}, not "${setting.text}"`, COMMENTS),
      );
    return setting?.text;
  }
}

const COMMENTS = "a comment after a value starts with ; and not with #";
const HASHI_KEYS =
  "url proxies ca_cert namespace timeout retries auth_method mount_point token_path token_file token_validate role_id";
const INVENTORY = "ANSIBLE_INVENTORY defaults.inventory";

/** The folders of a setting. Without it, a moved ANSIBLE_HOME has its own `folder` before the `shared` ones. */
function searchPath(
  source: AnsibleConfig,
  names: string,
  folder: string,
  shared: string[],
): string[] | undefined {
  const given = source.paths(names);
  const [home] = given ? [] : (source.paths("ANSIBLE_HOME defaults.home", "\0") ?? []);
  return home === undefined ? given : [`${home}/${folder}`, ...shared];
}

function runConfig(source: AnsibleConfig, read: Reader): Omit<RunConfig, "variables"> {
  const gathering = read.choice("ANSIBLE_GATHERING defaults.gathering", "implicit", "explicit", "smart");
  const ssh = (key: string) => read.text(`ANSIBLE_${key.toUpperCase()} ssh_connection.${key}`);
  return {
    file: source.file,
    folder: source.workingFolder,
    rolesPath: searchPath(source, "ANSIBLE_ROLES_PATH defaults.roles_path", "roles", [
      "/usr/share/ansible/roles",
      "/etc/ansible/roles",
    ]),
    collectionsPath: searchPath(source, PLUGIN_KINDS.collections.setting, "collections", [
      "/usr/share/ansible/collections",
    ]),
    privateRoleVars: read.flag("ANSIBLE_PRIVATE_ROLE_VARS defaults.private_role_vars"),
    connection: read.text("ANSIBLE_TRANSPORT defaults.transport"),
    user: read.words("ANSIBLE_REMOTE_USER defaults.remote_user")?.text,
    port: read.count("ANSIBLE_REMOTE_PORT defaults.remote_port", 1, 65_535),
    becomeUser: read.words(
      "ANSIBLE_BECOME_USER ANSIBLE_SUDO_USER privilege_escalation.become_user sudo_become_plugin.user",
    )?.text,
    sshArgs: ssh("ssh_args"),
    sshCommonArgs: ssh("ssh_common_args"),
    sshExtraArgs: ssh("ssh_extra_args"),
    pkcs11Provider: ssh("pkcs11_provider"),
    checksHostKeys: read.flag(
      "ANSIBLE_HOST_KEY_CHECKING ANSIBLE_SSH_HOST_KEY_CHECKING defaults.host_key_checking ssh_connection.host_key_checking",
    ),
    forks: read.count("ANSIBLE_FORKS defaults.forks", 1),
    connectSeconds: read.count(
      "ANSIBLE_TIMEOUT ANSIBLE_SSH_TIMEOUT defaults.timeout ssh_connection.timeout",
      1,
    ),
    needsEveryGroup:
      read.choice(
        "ANSIBLE_HOST_PATTERN_MISMATCH inventory.host_pattern_mismatch",
        "warning",
        "error",
        "ignore",
      ) === "error" || undefined,
    factsAsVariables: read.flag("ANSIBLE_INJECT_FACT_VARS defaults.inject_facts_as_vars"),
    ansibleManaged: read.text("defaults.ansible_managed"),
    hashiVault: Object.fromEntries(
      HASHI_KEYS.split(" ").map((key) => [key, read.text(`hashi_vault_collection.${key}`)]),
    ),
    play: {
      any_errors_fatal: read.flag("ANSIBLE_ANY_ERRORS_FATAL defaults.any_errors_fatal"),
      force_handlers: read.flag("ANSIBLE_FORCE_HANDLERS defaults.force_handlers"),
      gather_facts: gathering === "explicit" ? false : undefined,
      no_log: read.flag("ANSIBLE_NO_LOG defaults.no_log"),
      timeout: read.count("ANSIBLE_TASK_TIMEOUT defaults.task_timeout", 0) || undefined,
    },
  };
}

/** As regular expressions. */
function ignoredFiles(source: AnsibleConfig, problems: Problem[]): string[] {
  const endings = source.setting(
    "ANSIBLE_INVENTORY_IGNORE defaults.inventory_ignore_extensions inventory.ignore_extensions",
  );
  const patterns = source.setting(
    "ANSIBLE_INVENTORY_IGNORE_REGEX defaults.inventory_ignore_patterns inventory.ignore_patterns",
  );
  try {
    for (const pattern of listOf(patterns)) new RegExp(pattern);
  } catch {
    if (patterns)
      problems.push(problemAt(patterns, "holds a pattern that cannot be read", "write it more plainly"));
  }
  return [...listOf(patterns), ...listOf(endings).map((ending) => `${ending.replace(/\W/g, "\\$&")}$`)];
}

/** Settings that are not followed, where most playbooks run the same without them. */
function warningsOf(source: AnsibleConfig): Problem[] {
  const cache = source.setting("ANSIBLE_CACHE_PLUGIN defaults.fact_caching");
  const handlers = source.setting("ANSIBLE_ERROR_ON_MISSING_HANDLER defaults.error_on_missing_handler");
  return [
    ...(cache && !/^(ansible\.builtin\.)?memory$|^$/.test(cache.text)
      ? [problemAt(cache, "is not used: a host has only the facts that this run gathers")]
      : []),
    ...(handlers && !isOn(handlers)
      ? [problemAt(handlers, "is not used: a notify that no handler answers is an error")]
      : []),
  ];
}

/** Ansible runs the plugins in these folders unasked. */
function varsPlugins(source: AnsibleConfig): Problem[] {
  const names = "ANSIBLE_VARS_PLUGINS defaults.vars_plugins";
  const holdsOne = (folder: string) =>
    existsSync(`${folder}/.`) && readdirSync(folder).some((name) => name.endsWith(".py"));
  const [setting, folder] = [source.setting(names), source.paths(names)?.find(holdsOne)];
  return setting && folder
    ? [
        problemAt(
          setting,
          `names ${folder}, whose plugins cannot be run`,
          "put their variables in group_vars",
        ),
      ]
    : [];
}

/** Throws a `Refusal` with each setting that cannot be followed. */
export function readConfig(): Configured {
  const { file, passedOver } = findAnsibleConfig();
  const source = new AnsibleConfig(file);
  const read = new Reader(source);
  const config = runConfig(source, read);
  const flags = {
    user: config.user,
    privateKey: source.paths("ANSIBLE_PRIVATE_KEY_FILE defaults.private_key_file", "\0")?.[0],
    become: read.flag("ANSIBLE_BECOME privilege_escalation.become"),
    tags: listOf(read.words("ANSIBLE_RUN_TAGS tags.run")),
    skipTags: listOf(read.words("ANSIBLE_SKIP_TAGS tags.skip")),
  };
  const [named, paths = []] = [source.setting(INVENTORY), source.paths(INVENTORY, ",")];
  const ignored = ignoredFiles(source, read.problems);
  const problems = [...read.problems, ...refusedSettings(source), ...varsPlugins(source)];
  if (problems.length > 0) throw new Refusal(problems);
  const warnings = [...passedOver.map((message) => ({ message })), ...warningsOf(source)];
  return {
    source,
    config,
    flags,
    inventory: named && paths.length > 0 ? { ...named, paths } : undefined,
    ignored,
    passedOver,
    warnings,
  };
}
