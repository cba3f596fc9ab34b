import type { Plugin } from "./finder.ts";
import { textOf } from "./plugin-files.ts";

/** `AnsibleModule`, from `module_utils`, skips a module that has no check mode. Any other must look for itself. */
const MODULE_HEEDS = /module_utils|INCLUDE_ANSIBLE_MODULE_COMMON|_ansible_check_mode/;
const RUNS_COMMANDS = /_low_level_execute_command|exec_command|subprocess/;

/**
 * Ansible only tells a plugin that it is in check mode. One that never asks, as most modules in shell do not,
 * makes its change all the same.
 */
export function heedsCheckMode({ module, action }: { module?: Plugin; action?: Plugin }): boolean {
  if (!action) return module !== undefined && (module.isCore || MODULE_HEEDS.test(textOf(module.file)));
  const code = textOf(action.file);
  if (action.isCore || code.includes("check_mode")) return true;
  // A collection's action plugins mostly prepare a module's arguments, and the module is told in its turn.
  return action.name.includes(".") && !RUNS_COMMANDS.test(code);
}
