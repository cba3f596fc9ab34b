import { type Command, sh } from "../base/shell.ts";
import { runLocal } from "../transport/process.ts";

/** Runs a script that changes nothing, here or on a host, and gives its output. */
export type ReadShell = (script: Command) => Promise<string>;

export const shellHere: ReadShell = async ({ text }) => (await runLocal(["/bin/sh"], { input: text })).stdout;

/** What each command prints, without its last newlines, in one round trip. */
export async function gather<Key extends string>(
  shell: ReadShell,
  commands: Record<Key, Command>,
): Promise<Record<Key, string>> {
  const entries = Object.entries<Command>(commands);
  if (entries.length === 0) return {} as Record<Key, string>;
  // No variable of a shell can hold a NUL, so no output can pass for the next one.
  const lines = entries.map(
    ([, command]) => sh`printf '%s\\000' "$({ ${command}\n} 2>/dev/null </dev/null)"\n`,
  );
  // Over SSH or through sudo, `systemctl --user` may lack the variable that leads to its manager.
  const script = sh`export LC_ALL=C SYSTEMD_COLORS=0 XDG_RUNTIME_DIR="\${XDG_RUNTIME_DIR:-/run/user/$(id -u)}"\n${lines}`;
  const outputs = (await shell(script)).split("\0");
  if (outputs.length !== entries.length + 1) throw new Error("the answer about its schedules was cut short");
  return Object.fromEntries(entries.map(([key], index) => [key, outputs[index]])) as Record<Key, string>;
}

/** What the command prints for each of the items, in one round trip. */
export async function gatherEach<Item>(
  shell: ReadShell,
  items: Item[],
  command: (item: Item) => Command,
): Promise<string[]> {
  return Object.values(await gather(shell, Object.fromEntries(items.map(command).entries())));
}
