import { existsSync } from "node:fs";
import { join } from "node:path";
import { LabError } from "./process.ts";

export const hasProgram = (name: string): boolean =>
  (process.env.PATH ?? "").split(":").some((folder) => existsSync(join(folder, name)));

export function requireLabMachine(): void {
  if (process.platform !== "linux") {
    throw new LabError("The lab is made of Linux namespaces. Run it in a Debian or Ubuntu virtual machine.");
  }
  if (process.getuid?.() !== 0) {
    throw new LabError(
      'The lab needs root, to make namespaces and cgroups. Put `sudo env "PATH=$PATH"` before the command.',
    );
  }
  const programs = ["apt-get", "dpkg-deb", "unshare", "nsenter", "flock", "chroot", "pivot_root"];
  const missing = programs.filter((name) => !hasProgram(name));
  if (missing.length > 0) {
    throw new LabError(
      `The lab needs ${missing.join(", ")} on PATH. Debian and Ubuntu have them in /usr/bin and /usr/sbin.`,
    );
  }
}
