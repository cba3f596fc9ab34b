import { Exit } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { Summary } from "../../journal/events.ts";
import type { ExpireSchedule, Expiry, Unasked } from "../../journal/expiry.ts";
import { type Block, item } from "../layout/blocks.ts";
import { hostRange } from "../layout/host-range.ts";

export function formatWhen(when: NonNullable<ExpireSchedule["when"]>): string {
  return "every" in when ? `every ${formatDuration(when.every)}` : when.calendar;
}

export function unaskedBlocks(unasked: Unasked[]): Block[] {
  return [...groupBy(unasked, ({ reason }) => reason)].map(([reason, all]) =>
    item(`Could not ask ${hostRange(all.map(({ machine }) => machine))} for schedules: ${reason}`, {
      mark: "warning",
    }),
  );
}

function scheduledBlock({ name, machine, when, lastExitCode = Exit.done }: ExpireSchedule, what: string) {
  const failed = lastExitCode !== Exit.done && lastExitCode !== Exit.held;
  return item(`The schedule ${name} on ${machine} will end ${what}.`, {
    mark: "ok",
    note: when && `runs ${formatWhen(when)}`,
    body: failed ? [item(`Its last run ended with exit code ${lastExitCode}.`, { mark: "warning" })] : [],
  });
}

/** What will end the temporary fixes, where that was looked into. */
export function expiryBlocks(expiry: Expiry | undefined): Block[] {
  if (!expiry) return [];
  const { fixes, status, schedules, passedOver, unasked } = expiry;
  const what = fixes.length > 1 ? "them" : "it";
  if (status === "scheduled")
    return [...schedules.map((one) => scheduledBlock(one, what)), ...unaskedBlocks(unasked)];
  const verdict =
    status === "none"
      ? `There is no schedule that will end ${what}: nothing is undone unless someone runs \`runbook expire\`.`
      : `It is not known whether a schedule will end ${what}.`;
  const reasons = passedOver.map(({ name, machine, reason }) =>
    item(`${name} on ${machine} will not: ${reason}`),
  );
  return [item(verdict, { mark: "warning", body: reasons }), ...unaskedBlocks(unasked)];
}

export function expiryCommands({ command, secrets }: Partial<Expiry> = {}): Summary["next"] {
  const file = secrets ? `, with ${secrets.join(" and ")} in FILE` : "";
  return command ? [{ command, purpose: `to end the temporary fix when it is due${file}` }] : [];
}
