import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../machine/disk.ts";

/** A file of this folder, to install as a program. */
export const program = (path: string) => ({
  content: readFileSync(join(import.meta.dirname, path)),
  mode: 0o755,
});

export const restarts = ["Restart=always", "RestartSec=2"];
export const command = (words: string[]) => `ExecStart=${words.join(" \\\n  ")}`;

const unitPath = (name: string) => `/etc/systemd/system/${name}.service`;

/** A systemd service that is not enabled. `settings` are the lines of its [Service] section. */
export function disabledService(
  name: string,
  description: string,
  settings: string[],
  before?: string,
): Files {
  const lines = [
    ...["[Unit]", `Description=${description}`, ...(before ? [`Before=${before}`] : []), ""],
    ...["[Service]", ...settings, ""],
    ...["[Install]", "WantedBy=multi-user.target", ""],
  ];
  return { [unitPath(name)]: lines.join("\n") };
}

/** The same, started at boot. */
export function service(name: string, description: string, settings: string[], before?: string): Files {
  return {
    ...disabledService(name, description, settings, before),
    [`/etc/systemd/system/multi-user.target.wants/${name}.service`]: { link: unitPath(name) },
  };
}
