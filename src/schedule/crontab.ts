import { spawnSync } from "node:child_process";
import { codeOf, Exit, Refusal } from "../base/errors/problem.ts";

/** Latin-1 keeps every byte of the lines that are not ours. */
function crontab(argument: string, input = "") {
  const env = { ...process.env, LC_ALL: "C" };
  return spawnSync("crontab", [argument], { input: Buffer.from(input, "latin1"), encoding: "latin1", env });
}

function failure({ error, stderr }: ReturnType<typeof crontab>): Refusal {
  if (codeOf(error) === "ENOENT") {
    const hint = "install it, or run `loginctl enable-linger` and leave out --cron for a systemd timer";
    return new Refusal({ message: "cron is not installed: there is no crontab program", hint }, Exit.failed);
  }
  return new Refusal({ message: `crontab failed: ${error?.message ?? stderr.trim()}` }, Exit.failed);
}

/** `crontab -l` exits with 1 whatever is wrong, so only its words tell that there is none. */
export const saysNoCrontab = (stderr: string) => /no crontab for|can't open .*No such file/.test(stderr);

/** The user's own crontab. One that cannot be read must not pass for empty, or it would be overwritten. */
export function readCrontab(): string[] {
  const listed = crontab("-l");
  if (listed.status === 0) return listed.stdout.match(/[^\n]*\n|[^\n]+/g) ?? [];
  if (!listed.error && saysNoCrontab(listed.stderr)) return [];
  throw failure(listed);
}

/** Takes out the lines that end with `mark`, and adds `entry`. */
export function editCrontab(mark: string, entry = ""): void {
  const lines = readCrontab();
  const others = lines.filter((line) => !line.trimEnd().endsWith(mark));
  if (!entry && others.length === lines.length) return;
  const text = others.join("").replace(/(?<=[^\n])$/, "\n") + Buffer.from(entry).toString("latin1");
  const written = text ? crontab("-", text) : crontab("-r");
  if (written.status !== 0) throw failure(written);
}
