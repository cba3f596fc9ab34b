import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { fits } from "../../host/path-state.ts";
import { upload } from "../../host/paths/upload.ts";
import { type Outcome, type ReceiptId, readReceipt } from "../../host/receipt.ts";
import type { Reply } from "../../host/shell.ts";
import type { HostUser } from "../../host/user.ts";
import type { Applied, Proposal } from "../kind.ts";
import { backupPath } from "../path/edit.ts";
import { firstFew } from "../path/inspect/report.ts";
import { editOutcome, explain } from "../path/outcome.ts";
import { copyAll, forAll, moveAll, setAttributes } from "./batches.ts";
import {
  type Entry,
  foldersAbove,
  isReplaced,
  namesOf,
  outermost,
  type PlannedTree,
  staysFolder,
  type TreeChange,
} from "./change.ts";
import { differences } from "./compare.ts";
import { readTree } from "./read.ts";
import { allIn, discard, runSteps, scratchOf } from "./step.ts";
import { restoreTree } from "./undo.ts";

// The entries are made in a hidden folder, read there, and only then renamed into place. Each step before
// that has a receipt of its own, so that a later process waits for it before it cleans up.

const [MAKE_SCRATCH, FILL, BACK_UP] = [1, 2, 3];
const MOST_MENDS = 3;

/** Only root can rename a folder that it cannot write to, so its mode is set once it is in place. */
const whileStaged = ({ after }: Entry) =>
  after.type === "directory" ? { ...after, mode: (after.mode ?? 0) | 0o700 } : after;

/** A hard link keeps all of the old file and takes no room. On another disk it takes a copy. */
function backUp(path: string, names: string[], backup: string): Command[] {
  if (names.length === 0) return [];
  const copy = (option: "-a" | "-al") => copyAll(option, names, backup);
  return [
    sh`rb_own "$rb_disk"`,
    sh`cd -- ${path}`,
    sh`{ ${copy("-al")} 2>/dev/null || { rb_erase ${backup} && ${copy("-a")}; }; }`,
    sh`sync -f -- ${backup}`,
  ];
}

/** Readies the entries and the backups. Gives an outcome if the change cannot go on. */
async function stage(
  user: HostUser,
  receipt: ReceiptId,
  { planned, change }: Proposal<PlannedTree, TreeChange>,
): Promise<Outcome | undefined> {
  const { path, origin, entries } = change;
  const scratch = scratchOf(change, receipt);
  const tree = `${scratch}/tree`;
  const step = async (part: number, steps: Command[]): Promise<Outcome | undefined> => {
    const reply = await runSteps(user, { ...receipt, part }, path, steps);
    const outcome = (await editOutcome(user, allIn(path), reply)) ?? { outcome: "not-done" };
    return outcome.outcome === "done" ? undefined : outcome;
  };

  const unmade = await step(MAKE_SCRATCH, [sh`mkdir -- ${scratch} ${tree}`]);
  if (unmade) return unmade;
  try {
    if (planned.upload) await upload(user, `${scratch}/source`, planned.upload);
  } catch (error) {
    if (!(error instanceof TaskFailure)) throw error;
    return { outcome: "not-done", message: `${origin} could not be sent to ${path}: ${error.message}` };
  }
  const unfilled = await step(FILL, [sh`(eval ${user.script(planned.fill(scratch)).text})`]);
  if (unfilled) return unfilled;

  const moved = entries.filter((entry) => !staysFolder(entry));
  const staged = await readTree(user, tree, namesOf(moved));
  const contents = moved.map(({ after: { type, sum, target }, ...rest }) => ({
    ...rest,
    after: { type, sum, target },
  }));
  const wrong = differences({ path, entries: contents }, staged, "after");
  if (wrong.length > 0)
    return { outcome: "not-done", message: `${origin} did not unpack as planned: ${firstFew(wrong, "; ")}` };
  const unready = await step(BACK_UP, [
    sh`cd -- ${tree}`,
    ...forAll(sh`chmod u+rwx`, [...new Set(namesOf(outermost(moved)).flatMap(foldersAbove))]),
    ...setAttributes(
      moved.map((entry) => ({ name: entry.name, from: staged(entry.name), to: whileStaged(entry) })),
    ),
    sh`sync -f .`,
    ...backUp(path, namesOf(entries.filter(isReplaced)), await backupPath(user, receipt)),
  ]);
  if (unready) return unready;

  const now = await readTree(user, path, namesOf(entries));
  const isAsPlanned =
    entries.every(({ name, before }) => fits(now(name), before)) &&
    outermost(moved).every(({ name }) => now(posix.dirname(name)).type === "directory");
  return isAsPlanned ? undefined : { outcome: "not-done" };
}

function commit(user: HostUser, receipt: ReceiptId, change: TreeChange): Promise<Reply> {
  const { path, entries } = change;
  const folders = entries.map((entry) => ({
    name: entry.name,
    from: staysFolder(entry) ? entry.before : whileStaged(entry),
    to: entry.after,
  }));
  const steps = [
    sh`cd -- ${scratchOf(change, receipt)}/tree`,
    ...moveAll(namesOf(outermost(entries.filter((entry) => !staysFolder(entry)))), path),
    sh`cd -- ${path}`,
    // The folder itself may be about to lose its write permission.
    sh`rb_erase ${scratchOf(change, receipt)}`,
    ...setAttributes(folders),
    sh`sync -f -- ${path}`,
  ];
  return runSteps(user, receipt, path, steps, { alter: true });
}

async function untouched(
  user: HostUser,
  receipt: ReceiptId,
  change: TreeChange,
  message?: string,
): Promise<Outcome> {
  await discard(user, scratchOf(change, receipt));
  await discard(user, await backupPath(user, receipt));
  return { outcome: "not-done", message };
}

const mendOf = (receipt: ReceiptId, part: number): ReceiptId => ({ ...receipt, undo: 0, part });

/** Reads the tree back. One that is left half changed is taken back at once. */
async function outcomeOf(
  user: HostUser,
  receipt: ReceiptId,
  change: TreeChange,
  reply: Reply,
): Promise<Outcome> {
  const { path, entries } = change;
  const known = await editOutcome(user, allIn(path), reply);
  if (known?.outcome === "not-done") return untouched(user, receipt, change, known.message);
  await discard(user, scratchOf(change, receipt));
  const read = () => readTree(user, path, namesOf(entries));
  let now = await read();
  const unmade = differences(change, now, "after");
  if (unmade.length === 0) return { outcome: "done" };

  // With no step on its receipt, the change has left nothing of its own to mend.
  const mends = reply.status === "doubt" ? 0 : MOST_MENDS;
  for (let part = 1; part <= mends && differences(change, now, "before").length > 0; part++) {
    await restoreTree(user, { ...mendOf(receipt, part), boot: await user.boot() }, change);
    now = await read();
  }
  const cause = known
    ? `${path} did not take it as planned: ${firstFew(unmade, "; ")}`
    : reply.status === "torn"
      ? await explain(user, allIn(path), reply, `${allIn(path)} could not be changed`)
      : undefined;
  const left = differences(change, now, "before");
  if (left.length === 0) return untouched(user, receipt, change, cause);
  return {
    outcome: "failed",
    message: `${cause ?? "its change was cut short"}. It is partly changed: ${firstFew(left, "; ")}`,
  };
}

export async function applyTree(
  user: HostUser,
  receipt: ReceiptId,
  proposal: Proposal<PlannedTree, TreeChange>,
): Promise<Outcome> {
  const { change } = proposal;
  const refused = await stage(user, receipt, proposal);
  if (refused) return untouched(user, receipt, change, refused.message);
  return outcomeOf(user, receipt, change, await commit(user, receipt, change));
}

/** The entries that are still, or again, as the run found them. What differs in another way is the work of others. */
async function missingOf(user: HostUser, { path, entries }: TreeChange): Promise<string | undefined> {
  const now = await readTree(user, path, namesOf(entries));
  const asFound = entries.filter(({ name, before }) => fits(now(name), before));
  const unmade = differences({ path, entries: asFound }, now, "after");
  return unmade.length > 0
    ? `${path} does not have all that was unpacked: ${firstFew(unmade, "; ")}`
    : undefined;
}

export async function settleTree(
  user: HostUser,
  receipt: ReceiptId,
  change: TreeChange,
): Promise<Applied<TreeChange>> {
  for (const part of [MAKE_SCRATCH, FILL, BACK_UP]) await readReceipt(user, { ...receipt, part });
  const reply = await readReceipt(user, receipt);
  if (reply.status === "ended" && reply.code === 0) {
    // Others may have worked in the tree since, so it is read and not mended, unless a mend had begun.
    const { status } = await readReceipt(user, mendOf(receipt, 1));
    if (status === "cancelled" || status === "doubt")
      return { outcome: "done", missing: await missingOf(user, change) };
  }
  const outcome = await outcomeOf(user, receipt, change, reply);
  // The cause of an earlier refusal may have passed, so it is dropped, and the change is planned again.
  return outcome.outcome === "not-done" ? { outcome: "not-done" } : outcome;
}
