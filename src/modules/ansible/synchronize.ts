import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { sh } from "../../base/shell.ts";
import type { Data, Dict } from "../../base/values/value.ts";
import type { HostUser } from "../../host/user.ts";

// The one module that makes a connection of its own: it runs rsync over ssh, from this machine.

export const isSynchronize = (name: string) => name === "ansible.posix.synchronize";

/** What it needs to log in as `runbook` does. */
export function loginVariables({ host: { target } }: HostUser): Record<string, Data | undefined> {
  return {
    ansible_port: target.port,
    ansible_user: target.user,
    ansible_ssh_private_key_file: target.privateKey,
    ansible_ssh_args: target.sshArgs,
  };
}

/** By default it would check no host key, leave out the arguments for ssh, and not know the playbook's folder. */
export function synchronizeArguments(
  args: Dict,
  { host, options }: HostUser,
  folders: readonly string[],
): Dict {
  const all: Dict = new Map([["verify_host", true], ["use_ssh_args", true], ...args]);
  if (options.become && !host.target.local && !all.has("rsync_path"))
    all.set("rsync_path", sh`sudo -n -u ${options.become.user} rsync`.text);
  for (const key of host.target.local ? ["src", "dest"] : [all.get("mode") === "pull" ? "dest" : "src"]) {
    const path = all.get(key);
    if (typeof path !== "string" || /^[/~]|:/.test(path)) continue;
    const candidates = folders.flatMap((folder) => [resolve(folder, "files", path), resolve(folder, path)]);
    all.set(key, `${candidates.find(existsSync) ?? candidates.at(-1)}${path.endsWith("/") ? "/" : ""}`);
  }
  return all;
}
