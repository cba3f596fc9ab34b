import { Semaphore } from "../../base/semaphore.ts";
import type { Change } from "../../changes/change.ts";
import type { Confirmation } from "../../journal/operator.ts";
import type { Run } from "../run.ts";
import { maskChange } from "../secrecy/masking.ts";

interface Request {
  host: string;
  delegate?: string;
  changes: Change[];
  again: boolean;
  answer(yes: boolean): void;
}

/** Asks the operator, if there is one who wants to be asked. A `stop` stops the run. */
export async function confirm(run: Run, question: Confirmation): Promise<boolean> {
  return run.confirmedAll || ask(run, question);
}

/** The same, for a question that an earlier "yes to all" does not answer. */
export async function ask(run: Run, question: Confirmation): Promise<boolean> {
  const { operator } = run.setup;
  if (!operator) return true;
  const title = run.secrets.mask(question.title);
  const answer = await run.queueQuestion(() => operator.confirm({ ...question, title }));
  const hosts = question.hosts.map(({ host }) => host);
  run.emit({ type: "answered", question: "confirm", about: question.title, hosts, answer });
  if (answer === "stop") run.stop();
  if (answer === "all") run.confirmedAll = true;
  return answer === "yes" || answer === "all";
}

/** The hosts of one task. They work side by side, and meet for one question before any of them changes. */
export class ConfirmationBarrier {
  private readonly slots: Semaphore;
  private working = 0;
  private asking: Request[] = [];
  /** Each host with the changes that the operator has said yes to, and where they are made, so that a retry does not ask again. */
  private readonly confirmed = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly title: string,
    width: number,
  ) {
    this.slots = new Semaphore(width);
  }

  each(hosts: string[], work: (host: string) => Promise<void>): Promise<void> {
    this.working = hosts.length;
    return this.slots.each(hosts, (host) => work(host).finally(() => this.leave()));
  }

  get asks(): boolean {
    return this.run.setup.operator !== undefined && !this.run.confirmedAll;
  }

  /** Whether to go ahead. Throws `Stopped` if the operator stops the run. */
  async confirm(host: string, target: string, changes: Change[], again: boolean): Promise<boolean> {
    const key = JSON.stringify([host, target, changes]);
    if (!this.asks || this.confirmed.has(key)) return true;
    const masked = changes.map((change) => maskChange(change, this.run.secrets));
    const delegate = target === host ? undefined : this.run.secrets.mask(target);
    const answer = new Promise<boolean>((answer) =>
      this.asking.push({ host, delegate, changes: masked, again, answer }),
    );
    this.slots.release();
    this.leave();
    const yes = await answer;
    await this.slots.acquire();
    this.run.throwIfStopped();
    if (yes) this.confirmed.add(key);
    return yes;
  }

  private leave(): void {
    if (--this.working > 0 || this.asking.length === 0) return;
    const asking = this.asking;
    [this.asking, this.working] = [[], asking.length];
    const hosts = asking.map(({ host, delegate, changes }) => ({ host, delegate, changes }));
    const again = asking.some((one) => one.again);
    void confirm(this.run, { title: this.title, undoing: false, hosts, again }).then((yes) => {
      for (const { answer } of asking) answer(yes);
    });
  }
}
