import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../base/shell.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { duration, integer } from "../fields.ts";
import { defineModule } from "../module.ts";
import script from "./kill.sh?raw";
import { processCount, resultOf, tableOf } from "./listing.ts";
import { select, selectionFields } from "./selection.ts";
import type { Entry } from "./table.ts";

const SOURCES_SHOWN = 3;

const identities = (entries: Entry[]) =>
  [...new Set(entries.map(({ pid, start }) => `${pid}:${start}`))].join(" ");

export const kill = defineModule({
  name: "kill",
  summary: "Ends processes with TERM, then KILL after a grace period, and checks that they are gone.",
  notes: `It selects as \`processes\` does, and shows each one's age, user and terminal before it acts. Only \
the listed processes are signalled, each known by its PID and start time. No match is \`ok\`. It spares PID 1, \
the shell that it works through, \`runbook\` itself, and their ancestors. It cannot be undone, and is safe to repeat. \
It works on a host that has room for only one more process.

Returns what \`processes\` does, and lists of PIDs: \`spared\`, \`signalled\`, \`forced\` (needed KILL), \
\`survivors\` (these fail the task) and \`wrappers_left\` (parents that were given the same command line and did \
not end; they are not signalled).`,
  example: "- kill: { program: kubectl, arguments: [rollout, status], min_age: 15m, max: 500 }",
  fields: {
    ...selectionFields,
    max: integer("If more than this many match on a host, end none there and fail.").default(500),
    grace: duration("How long a process has between TERM and KILL.").default(5),
  },
  effect: "changes",
  irreversible: true,
  inspect: async (args, { host }) => ({ ...(await select(host, args)), identity: await host.identity() }),
  plan(args, { found, young, watched, identity }) {
    const what = [args.program, ...args.arguments].join(" ");
    const targets = found.filter((process) => !process.vital);
    if (targets.length > args.max) {
      throw new TaskFailure(
        `"${what}" matches ${processCount(targets.length)}, above the limit of ${args.max}, so none was killed`,
      );
    }
    if (identity.uid !== 0 && targets.length > 0 && targets.every(({ uid }) => uid !== identity.uid))
      throw new TaskFailure(
        `PID ${targets[0]?.pid} and every other match is another user's, so none was killed; it needs -b, or become`,
      );
    const spared = found.filter((process) => process.vital).map((process) => process.pid);
    const listing = resultOf({ found: targets, young, watched });
    const result = { ...listing, spared, signalled: [], forced: [], survivors: [], wrappers_left: [] };
    const remarks = [
      young > 0 && `Spares ${processCount(young)} younger than ${formatDuration(args.min_age)}`,
      watched > 0 &&
        `Spares ${processCount(watched)} started at a terminal in the last ${formatDuration(args.terminal_age)}`,
      spared.length > 0 && `Spares PID ${spared.join(", ")}, which the host or this run depends on`,
      ...listing.sources.slice(0, SOURCES_SHOWN).map((source) => `Started by ${source}`),
    ];
    const text = remarks.filter(Boolean).join("\n");
    if (targets.length === 0) return { result, display: text ? { text } : undefined };

    const wrappers = identities(targets.flatMap((process) => process.wrappers));
    const call = sh`end_processes ${Math.ceil(args.grace * 10)} ${identities(targets)} ${wrappers}`;
    return {
      result,
      changes: [
        {
          kind: "command",
          subject: `kill ${processCount(targets.length)}: ${what}`,
          script: sh`${shellCode(script)}${call}`,
          evidence: { text, table: tableOf(targets) },
          repeatable: true,
          frugal: true,
        },
      ],
    };
  },
  conclude(_, [output]) {
    if (!output) return {};
    const lines = output.stdout.toString().split("\n").filter(Boolean);
    const lists: Record<string, number[]> = Object.fromEntries(
      lines.map((line) => line.split(" ")).map(([list, ...pids]) => [list, pids.map(Number)]),
    );
    if (output.code === 0) return lists;
    const msg = lists.survivors?.length
      ? `PID ${lists.survivors.join(", ")} outlived KILL: another user's (use become), or stuck in the kernel`
      : `the kill ended with status ${output.code}: ${output.stderr}`.trim();
    return { ...lists, failed: true, msg };
  },
});
