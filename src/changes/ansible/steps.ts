import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Command } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { commandOutcome, type Outcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import { HostUser, TimedOut } from "../../host/user.ts";
import type { Remote } from "./change.ts";

/** Runs Ansible's commands on a host, each under a receipt of its own. */
export class Steps implements Remote {
  count = 0;

  constructor(
    private readonly user: HostUser,
    private readonly receipt: ReceiptId,
  ) {}

  read(script: Command, seconds: number): Promise<Output> {
    return this.user.run({ script, seconds });
  }

  async change(script: Command, seconds: number): Promise<Output> {
    const user = new HostUser(this.user.host, { ...this.user.options, seconds });
    const receipt = { ...this.receipt, step: ++this.count };
    const { output, late, message } = await runOnce(user, receipt, user.script(script));
    if (late) throw new TimedOut(seconds);
    if (!output) throw new TaskFailure(message ?? "a command of Ansible's has no recorded end");
    return output;
  }
}

/** The steps that began. It waits for one that still runs, and cancels the next, so that no more can follow. */
export async function settleSteps(user: HostUser, receipt: ReceiptId): Promise<Outcome[]> {
  const begun: Outcome[] = [];
  for (let step = 1; ; step++) {
    const found = commandOutcome({ ...receipt, step }, await readReceipt(user, { ...receipt, step }));
    if (found.outcome === "not-done") return begun;
    begun.push(found);
    if (found.outcome === "in-doubt") return begun;
  }
}
