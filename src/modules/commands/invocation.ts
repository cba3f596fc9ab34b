import { type Command, sh, shellCode } from "../../base/shell.ts";
import { printBytes } from "../../host/bytes.ts";
import type { HostReader, Invocation } from "../../host/reader.ts";
import { type ArgsOf, flag, text } from "../fields.ts";
import { inspectPath } from "../files/common/paths.ts";
import type { Context, Plan, Result } from "../module.ts";
import { expanding, globbing } from "./words.ts";

export const chdir = text("The folder to run it in.").optional();

export const guardFields = {
  chdir,
  creates: text("Do not run it if this path or pattern exists.").optional(),
  removes: text("Run it only if this path or pattern exists.").optional(),
};

export const inputFields = {
  stdin: text("What it reads on standard input.").optional(),
  stdin_add_newline: flag("End that input with a newline.").default(true),
};

export const stripField = flag("Drop the line ends at the end of its output.").default(true);

export const warnField = flag("Has no effect. Ansible took it up to 2.13.").optional();

export const executable = text("A POSIX-like shell to use in place of /bin/sh.").optional();

async function exists(host: HostReader, pattern: string, folder?: string): Promise<boolean> {
  const path = !folder || /^[/~$]/.test(pattern) ? pattern : `${folder}/${pattern}`;
  if (!/[*?[$]/.test(path)) return (await host.path(path)).type !== "absent";
  const found = await host.run(sh`set -- ${globbing(path)}; [ -e "$1" ] || [ -L "$1" ]`);
  return found.code === 0;
}

/** Why `creates` or `removes` keeps a command from running, if one does. */
export async function reasonNotToRun(
  { chdir, creates, removes }: ArgsOf<typeof guardFields>,
  host: HostReader,
): Promise<{ path: string; state: string } | undefined> {
  const [created, removable] = await Promise.all(
    [creates, removes].map((pattern) => (pattern ? exists(host, pattern, chdir) : undefined)),
  );
  if (creates && created) return { path: creates, state: "exists" };
  return removes && !removable ? { path: removes, state: "does not exist" } : undefined;
}

const NOT_RUN = {
  stdout: "",
  stdout_lines: [],
  stderr: "",
  stderr_lines: [],
  start: null,
  end: null,
  delta: null,
};

/** The result of a `command` or `shell` that must not run, or has no folder to run in. */
export async function resultWithoutRun(
  args: ArgsOf<typeof guardFields>,
  { host, dryRun }: Context,
): Promise<Result | undefined> {
  const [reason, folder] = await Promise.all([
    reasonNotToRun(args, host),
    // In a dry run, an earlier command may have yet to make it.
    args.chdir && !dryRun ? inspectPath(host, args.chdir, { follow: true }) : undefined,
  ]);
  if (folder && folder.type !== "directory")
    return {
      ...NOT_RUN,
      rc: null,
      failed: true,
      msg: `cannot run it in ${args.chdir}, which is not a folder`,
    };
  if (!reason) return undefined;
  const stdout = `skipped, since ${reason.path} ${reason.state}`;
  const msg = `Did not run command since '${reason.path}' ${reason.state}`;
  return { ...NOT_RUN, rc: 0, stdout, stdout_lines: [stdout], msg };
}

/** In check mode, `creates` or `removes` tells that a command would change the host. */
export function inCheckMode(
  cmd: Result["msg"],
  { creates, removes }: ArgsOf<typeof guardFields>,
): Plan["checked"] {
  const changed = (creates ?? removes) !== undefined;
  return { ...NOT_RUN, cmd, rc: 0, changed, msg: "Command would have run if not in check mode" };
}

type InvocationOptions = Partial<ArgsOf<typeof inputFields>> & { chdir?: string; executable?: string };

/** `code` in the folder, shell and standard input that the task asks for. */
export function invocation(
  code: Command | string,
  given: InvocationOptions,
  words?: Invocation["words"],
): Invocation {
  let script = typeof code === "string" ? shellCode(code) : code;
  if (given.stdin) {
    const input = Buffer.from(given.stdin_add_newline ? `${given.stdin}\n` : given.stdin);
    script = sh`${printBytes(input)} | eval ${script.text}`;
  }
  if (given.chdir && /^~|\$/.test(given.chdir)) {
    return { script: sh`cd -P -- ${expanding(given.chdir)} || exit\n${script}`, shell: given.executable };
  }
  return {
    script,
    shell: given.executable,
    cwd: given.chdir || undefined,
    words: given.stdin ? undefined : words,
  };
}
