import { type AnsibleConfig, listOf, type Setting } from "../../base/ansible-config.ts";
import type { Problem } from "../../base/errors/problem.ts";

/** `variables` are those of a host that set the same, without `ansible_`. */
type Rule = [names: string, accepts: (setting: Setting) => boolean, why: string, variables?: string];

const matches = (pattern: RegExp) => (setting: Setting) => pattern.test(setting.text);
const lists = (usual: string) => (setting: Setting) => listOf(setting).join(" ") === usual;
const isEmpty = matches(/^$/);

const PRECEDENCE =
  "all_inventory groups_inventory all_plugins_inventory all_plugins_play groups_plugins_inventory groups_plugins_play";

/** The settings that change what a playbook does, and of which only some values can be followed. */
const RULES: Rule[] = [
  [
    "ANSIBLE_HASH_BEHAVIOUR defaults.hash_behaviour",
    matches(/^replace$/),
    "merge mappings with the combine filter",
  ],
  [
    "ANSIBLE_STRATEGY defaults.strategy",
    matches(/^(ansible\.builtin\.|mitogen_)?linear$/),
    "hosts go in step; a play may still say strategy: free",
  ],
  [
    "ANSIBLE_TRANSPORT defaults.transport",
    matches(/^(ansible\.builtin\.)?(ssh|smart|paramiko(_ssh)?|local)$/),
    "the connections are ssh and local",
  ],
  [
    "ANSIBLE_EXECUTABLE defaults.executable",
    matches(/^(\/usr)?\/bin\/sh$/),
    "give the shell tasks an executable",
    "shell_executable",
  ],
  [
    "ANSIBLE_BECOME_METHOD privilege_escalation.become_method",
    matches(/^(ansible\.builtin\.)?sudo$/),
    "the only become method is sudo",
  ],
  [
    "ANSIBLE_BECOME_EXE ANSIBLE_SUDO_EXE privilege_escalation.become_exe sudo_become_plugin.executable",
    matches(/^((\/usr)?\/bin\/)?sudo$|^$/),
    "the sudo in the host's PATH is used",
    "become_exe sudo_exe",
  ],
  [
    "ANSIBLE_BECOME_FLAGS ANSIBLE_SUDO_FLAGS privilege_escalation.become_flags sudo_become_plugin.flags",
    matches(/^(-[HSn]+\s*)*$/),
    "sudo is run with -H and no flags of yours; set variables with environment",
    "become_flags sudo_flags",
  ],
  ["ANSIBLE_SUDO_CHDIR sudo_become_plugin.chdir", isEmpty, "give the tasks a chdir", "sudo_chdir"],
  [
    "ANSIBLE_SSH_EXECUTABLE ssh_connection.ssh_executable",
    matches(/^((\/usr)?\/bin\/)?ssh$/),
    "put the program in PATH as ssh, and add --transport ssh",
    "ssh_executable",
  ],
  [
    "ANSIBLE_PRIVATE_KEY",
    isEmpty,
    "name the key's file with --private-key, or add it to an SSH agent",
    "private_key ssh_private_key",
  ],
  ["ANSIBLE_PRECEDENCE defaults.precedence", lists(PRECEDENCE), "variables have Ansible's usual precedence"],
  [
    "ANSIBLE_PLAYBOOK_VARS_ROOT defaults.playbook_vars_root",
    matches(/^top$/),
    "group_vars are read beside the playbook that is named",
  ],
  [
    "ANSIBLE_VARS_ENABLED defaults.vars_plugins_enabled",
    matches(/^(ansible\.builtin\.)?host_group_vars$/),
    "variables come from group_vars and host_vars, and from no plugin",
  ],
  [
    "ANSIBLE_YAML_FILENAME_EXT defaults.yaml_valid_extensions",
    lists(".yml .yaml .json"),
    "files of variables end in .yml, .yaml, .json or nothing",
  ],
  [
    "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS defaults.force_valid_group_names",
    matches(/^(never|ignore)$/),
    "groups keep their names, so rename them in the inventory",
  ],
  [
    "ANSIBLE_FACTS_MODULES defaults.facts_modules",
    matches(/^(smart|(ansible\.\w+\.)?setup)$/),
    "call the other modules in tasks",
  ],
  ["ANSIBLE_NULL_REPRESENTATION defaults.null_representation", matches(/^None$/), "use the default filter"],
  ["defaults.plugin_filters_cfg", isEmpty, "no module can be barred"],
];

const shown = (name: string, text: string) => (/private_key$/i.test(name) ? "" : ` to "${text}"`);

/** An error at the setting's line, or about its variable. */
export function problemAt({ name, place }: Setting, what: string, hint?: string): Problem {
  return { message: `${place ? name : `$${name}`} ${what}`, place, hint };
}

/** Why a host's variable cannot be followed, for the first that `textOf` gives and that is refused as a setting. */
export function refusedVariable(textOf: (name: string) => string | undefined): string | undefined {
  for (const [, accepts, why, variables] of RULES) {
    for (const name of variables?.split(" ") ?? []) {
      const text = textOf(name);
      if (text !== undefined && !accepts({ name, text, folder: "" }))
        return `ansible_${name} is set${shown(name, text)}, which is not supported; ${why}`;
    }
  }
  return undefined;
}

export function refusedSettings(config: AnsibleConfig): Problem[] {
  return RULES.flatMap(([names, accepts, why]) => {
    const setting = config.setting(names);
    if (!setting || accepts(setting)) return [];
    return problemAt(setting, `is set${shown(setting.name, setting.text)}, which is not supported`, why);
  });
}
