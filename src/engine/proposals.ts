import type { Change } from "../base/change.ts";
import { HIDDEN } from "../base/secrets.ts";
import { shellCode } from "../base/shell.ts";
import type { Account } from "../host/account.ts";
import { describe } from "../host/apply.ts";
import type { Planned } from "../host/planned.ts";
import { renderShell } from "../template/index.ts";
import type { Job } from "./job.ts";
import type { Proposal } from "./ledger.ts";
import type { Variables } from "./variables.ts";

/** A command, with what its task says of undoing and repeating it. */
function withKeywords(planned: Planned, { task }: Job, scope: Variables): Planned {
  if (planned.kind !== "command") return planned;
  const own =
    task.undo === undefined || task.undo === "reload" ? task.undo : shellCode(renderShell(task.undo, scope));
  const undo = task.irreversible ? undefined : (own ?? planned.undo);
  // A command that is its own undo is safe to run twice.
  return { ...planned, undo, repeatable: task.repeatable || planned.repeatable || undo === "reload" };
}

/** What the journal and the screen may have of a change under `no_log`. */
function conceal(change: Change, index: number): Change {
  if (change.kind === "path") return { ...change, diff: undefined };
  if (change.kind === "setting") return change;
  const subject = index === 0 ? HIDDEN : `${HIDDEN} ${index + 1}`;
  return { ...change, subject, evidence: undefined, undo: change.undo && { ...change.undo, shown: HIDDEN } };
}

/** Pairs each planned change with what will be shown and recorded of it. */
export async function propose(
  job: Job,
  scope: Variables,
  account: Account,
  changes: Planned[],
): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  const complete = changes.map((planned) => withKeywords(planned, job, scope));
  job.hidden ||= scope.reads.hidden !== undefined;
  for (const [index, planned] of complete.entries()) {
    const described = await describe(account, planned);
    const change = job.hidden ? conceal(described, index) : described;
    const undo = change.kind === "command" ? change.undo : undefined;
    if (change.kind !== "command" || !undo || undo.script === "on-host") proposals.push({ planned, change });
    else if (!job.hidden && !scope.run.secrets.mask(undo.script.text).includes(HIDDEN))
      proposals.push({ planned, change });
    else
      proposals.push({
        planned,
        change: { ...change, undo: { ...undo, script: "on-host" } },
        secretUndo: undo.script,
      });
  }
  return proposals;
}
