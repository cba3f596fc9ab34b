import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

// Every user can read a schedule's command line, so a --notify URL that was typed goes into a file of its own.

export const webhookFile = (stateFolder: string, name: string) =>
  join(stateFolder, "schedules", `${name}.notify`);

export function saveWebhook(file: string, url: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  rmSync(file, { force: true });
  writeFileSync(file, `${url}\n`, { mode: 0o600, flag: "wx" });
}
