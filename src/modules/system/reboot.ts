import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../base/shell.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { visitUntilFound } from "../../host/visit.ts";
import { type ArgsOf, duration, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";

const fields = {
  reboot_timeout: duration(
    "How long the new boot may take to answer, and then how long `test_command` may take to pass.",
  ).default(600),
  connect_timeout: duration("How long one login may take, if less than `--timeout`.").optional(),
  pre_reboot_delay: duration("How long `shutdown` waits first, rounded down to minutes.").default(0),
  post_reboot_delay: duration("How long to wait once the new boot answers.").default(0),
  test_command: text("Shell code that only reads, and succeeds once the host is ready.")
    .syntax("shell")
    .default("whoami"),
  msg: text("What `shutdown` tells the users who are logged in.").default("Reboot initiated by runbook"),
  reboot_command: text(
    "Shell code to run in place of `shutdown`. `msg` and `pre_reboot_delay` are then not used.",
  )
    .syntax("shell")
    .optional(),
  search_paths: textList("Where to look for the program. `PATH` is not used.").default([
    "/sbin",
    "/bin",
    "/usr/sbin",
    "/usr/bin",
    "/usr/local/sbin",
  ]),
  boot_time_command: text(
    "Accepted, and not run. A boot is known by the kernel's boot ID and the start time of process 1, which tells in a container too.",
  ).optional(),
};

type Args = ArgsOf<typeof fields>;

async function findProgram(host: HostReader, name: string, folders: string[]): Promise<string> {
  if (name.includes("/")) return name;
  const found = await Promise.all(folders.map((folder) => host.path(`${folder}/${name}`)));
  // A link is not followed: systemctl goes by the name that it is called with.
  const program = found.find(({ type }) => type === "file" || type === "link");
  if (program) return program.path;
  throw new TaskFailure(`there is no ${name} in ${folders.join(", ")}; give search_paths or reboot_command`);
}

/** The program's name, and the shell code that follows it. */
function commandLine({ reboot_command, pre_reboot_delay, msg }: Args) {
  if (reboot_command !== undefined) {
    const [, name, rest = ""] = /^\s*([^\s;&|<>]+)(.*)$/s.exec(reboot_command) ?? [];
    if (name === undefined) throw new TaskFailure("reboot_command must begin with a program");
    return { name, rest: shellCode(rest), delay: 0 };
  }
  const minutes = Math.floor(pre_reboot_delay / 60);
  // `shutdown` would take a message that begins with a dash for an option.
  const rest = sh` -r ${minutes > 0 ? `+${minutes}` : "now"} ${msg.replace(/^-/, " -")}`;
  return { name: "shutdown", rest, delay: minutes * 60 };
}

export const reboot = defineModule({
  name: "reboot",
  summary: "Reboots the host, and waits until it is ready again.",
  notes:
    "Returns rebooted and elapsed. It is done when the host's boot is new, so an interrupted run does not reboot the host twice. " +
    "[Reboots](reboots.md) has the details.",
  example: "reboot:\n  reboot_timeout: 20m\n  test_command: systemctl is-active kubelet",
  fields,
  effect: "changes",
  irreversible: true,
  inspect: (args, { host }) => findProgram(host, commandLine(args).name, args.search_paths),
  plan(args, program) {
    const { rest, delay } = commandLine(args);
    const command = sh`${program}${rest}`;
    return {
      result: { rebooted: true, elapsed: 0 },
      changes: [
        {
          kind: "reboot",
          command,
          seconds: delay + args.reboot_timeout,
          loginSeconds: args.connect_timeout || undefined,
        },
      ],
    };
  },
  async finish({ post_reboot_delay, reboot_timeout, connect_timeout, test_command }, watch, began) {
    if (post_reboot_delay > 0) await watch.wait(post_reboot_delay, "waiting after the reboot");
    const limits = { deadline: watch.now() + reboot_timeout, loginSeconds: connect_timeout || undefined };
    const { failure } = await visitUntilFound(
      watch,
      { ...limits, pause: 2, reason: "waiting for test_command to pass" },
      async (user) =>
        outputOf({ ...(await user.run(shellCode(test_command))), cut: [] }, "pass test_command"),
    );
    const elapsed = Math.max(0, Math.floor(watch.now() - began));
    if (failure === undefined) return { elapsed };
    const msg = `it has rebooted, but is not ready after ${formatDuration(reboot_timeout)}: ${failure}`;
    return { elapsed, failed: true, msg };
  },
});
