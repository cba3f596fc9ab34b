import type { AnsibleConfig } from "../../base/ansible-config.ts";
import { Refusal } from "../../base/errors/problem.ts";
import { readPassword } from "../../base/vault/password-file.ts";

function fromFile(source: AnsibleConfig, names: string): string | undefined {
  const [path] = source.paths(names, "\0") ?? [];
  try {
    return path === undefined ? undefined : readPassword(path).toString();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.problems.map((problem) => ({ place: source.setting(names)?.place, ...problem })));
  }
}

/** The passwords for SSH and sudo. Those that are `given` win, and no script is run for them. */
export function configuredPasswords(source: AnsibleConfig, given: { login?: string; become?: string } = {}) {
  return {
    login:
      given.login ?? fromFile(source, "ANSIBLE_CONNECTION_PASSWORD_FILE defaults.connection_password_file"),
    become:
      given.become ??
      fromFile(source, "ANSIBLE_BECOME_PASSWORD_FILE defaults.become_password_file") ??
      source.setting("ANSIBLE_BECOME_PASS ANSIBLE_SUDO_PASS sudo_become_plugin.password")?.text,
  };
}
