import { type Command, sh } from "../../base/shell.ts";
import { LISTS } from "../../changes/packages/lists.ts";
import { apt } from "../../changes/packages/managers/apt.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { type ArgsOf, integer } from "../fields.ts";
import type { Plan } from "../module.ts";

export const retryFields = {
  update_cache_retries: integer("How often to try a refresh.").default(5),
  update_cache_retry_max_delay: integer("The longest wait between tries, in seconds.").default(12),
};

/** Its last line is for `concludeRequest`. */
export const aptRefresh = (args: ArgsOf<typeof retryFields>): Command =>
  sh`{ old=$(lists_time) && update_lists ${args.update_cache_retries} ${args.update_cache_retry_max_delay} && new=$(lists_time) && echo "runbook-lists $([ "$old" = "$new" ] && echo false || echo true) $new"; }`;

/** When the lists last changed, and how many seconds ago that was by the host's clock. */
export async function listsTime(host: HostReader): Promise<{ time: number; age: number }> {
  const times = outputOf(
    await host.run(sh`${apt.functions}lists_time; date +%s`),
    "read the age of apt's lists",
  );
  const [time = 0, now = 0] = times.split("\n").map(Number);
  return { time, age: host.planned(LISTS) ? 0 : now - time };
}

/** Deletes downloaded packages: all of them, or with `autoclean` those that no repository has. */
export async function planCleaning(host: HostReader, verb: "clean" | "autoclean"): Promise<Plan> {
  const trial = await host.run(sh`${apt.functions}use_copy; apt_tool apt-get -s ${verb}`);
  const doomed = outputOf(trial, `simulate apt-get ${verb}`).match(/^Del .*/gm);
  if (!doomed) return { result: {} };
  const subject = `apt-get ${verb}`;
  const evidence = { text: doomed.join("\n") };
  return {
    result: {},
    changes: [{ kind: "command", subject, script: sh`apt-get ${verb}`, evidence, repeatable: true }],
  };
}
