import { spawnSync } from "node:child_process";
import { Exit, Refusal } from "../base/errors/problem.ts";
import { type Command, sh } from "../base/shell.ts";
import { LIST_CRONTAB, NO_CRONTAB } from "../host/scripts/crontab.ts";

const NOT_FOUND = 127;

/** Latin-1 keeps every byte of the lines that are not ours. */
function run({ text }: Command, input = "") {
  return spawnSync("/bin/sh", ["-c", text], { input: Buffer.from(input, "latin1"), encoding: "latin1" });
}

function failure({ error, status, stderr }: ReturnType<typeof run>): Refusal {
  if (status === NOT_FOUND) {
    const hint = "install it, or run `loginctl enable-linger` and leave out --cron for a systemd timer";
    return new Refusal({ message: "cron is not installed: there is no crontab program", hint }, Exit.failed);
  }
  return new Refusal({ message: `crontab failed: ${error?.message ?? stderr.trim()}` }, Exit.failed);
}

/** The user's own crontab. One that cannot be read must not pass for empty, or it would be overwritten. */
export function readCrontab(): string[] {
  const listed = run(sh`${LIST_CRONTAB}list_crontab`);
  if (listed.status === 0) return listed.stdout.match(/[^\n]*\n|[^\n]+/g) ?? [];
  if (listed.status === NO_CRONTAB) return [];
  throw failure(listed);
}

/** Takes out the lines that end with `mark`, and adds `entry`. */
export function editCrontab(mark: string, entry = ""): void {
  const lines = readCrontab();
  const others = lines.filter((line) => !line.trimEnd().endsWith(mark));
  if (!entry && others.length === lines.length) return;
  const text = others.join("").replace(/(?<=[^\n])$/, "\n") + Buffer.from(entry).toString("latin1");
  const written = text ? run(sh`crontab -`, text) : run(sh`crontab -r`);
  if (written.status !== 0) throw failure(written);
}
