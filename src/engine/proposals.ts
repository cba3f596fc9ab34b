import type { Change } from "../base/change.ts";
import { HIDDEN } from "../base/secrets.ts";
import { shellCode } from "../base/shell.ts";
import { Account } from "../host/account.ts";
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

/** A setting's scripts enter the journal, so they go without the secrets of the task's environment. */
function withoutSecrets({ host, terms }: Account, { task, hidden, stage }: Job): Account {
  const isLiteral = (name: string, value: string) =>
    task.environment.some((layer) => layer instanceof Map && layer.get(name) === value);
  const open = [...(terms.environment ?? [])].filter(
    ([name, value]) => (!hidden || isLiteral(name, value)) && !stage.run.secrets.mask(value).includes(HIDDEN),
  );
  return new Account(host, { ...terms, environment: new Map(open) });
}

async function proposalOf(job: Job, account: Account, planned: Planned, index: number): Promise<Proposal> {
  const described = await describe(
    planned.kind === "setting" ? withoutSecrets(account, job) : account,
    planned,
  );
  const change = job.hidden ? conceal(described, index) : described;
  if (change.kind !== "command" || !change.undo || change.undo.script === "on-host")
    return { planned, change };
  const { script } = change.undo;
  if (!job.hidden && !job.stage.run.secrets.mask(script.text).includes(HIDDEN)) return { planned, change };
  return { planned, change: { ...change, undo: { ...change.undo, script: "on-host" } }, secretUndo: script };
}

/** Pairs each planned change with what will be shown and recorded of it. */
export function propose(
  job: Job,
  scope: Variables,
  account: Account,
  changes: Planned[],
): Promise<Proposal[]> {
  const complete = changes.map((planned) => withKeywords(planned, job, scope));
  job.hidden ||= scope.reads.hidden !== undefined;
  return Promise.all(complete.map((planned, index) => proposalOf(job, account, planned, index)));
}
