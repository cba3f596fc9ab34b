import { Exit, messageOf, Refusal } from "../../base/errors/problem.ts";
import { send } from "../../base/http.ts";
import { rewriteStrings, type Secrets } from "../../base/secrets.ts";
import type { Run } from "../../engine/run.ts";
import type { RunEvent, Summary } from "../../journal/events.ts";
import type { RunState } from "../../journal/state.ts";
import { type News, newsOfProblems, newsOfRun, webhookBody } from "../../views/news.ts";
import { warn } from "../../views/problems.ts";
import { urlOf } from "../secret-url.ts";
import { isBadPost, Outbox } from "./outbox.ts";

const POST_SECONDS = 5;
/** Numbers, but not those in a name such as `sda1` or `osd.12`. */
const COUNTS = /(?<![a-z][-._]?\d*)\d+|(?<=\dT)\d+/gi;

export interface NotifyFlags {
  notify?: string;
  schedule?: string;
  inventory?: string[];
  limit?: string;
  reason?: string;
  dryRun?: boolean;
}

export type Subject = Pick<News, "command" | "playbook">;

/** What makes two pieces of news the same. Counts, times and ids differ from one run to the next. */
function gistOf({ result, hosts, findings, changes, failures }: News): string {
  const lines = [findings, changes, failures].map((some) =>
    some.map((one) => [one.hosts, one.text.replace(COUNTS, "")]).sort(),
  );
  return JSON.stringify([result, Object.values(hosts ?? {}).map((names) => names.toSorted()), lines]);
}

/** `--notify`: tells a webhook what one command came to. Nothing here fails the command. */
export class Notifier {
  /** A person at a terminal has started the command, so its news is no repeat. */
  isAttended = false;
  private readonly outbox: Outbox;
  /** By host: why it last failed. */
  private readonly failures = new Map<string, string>();
  /** Why the webhook takes no post. It is not waited for twice. */
  private fault?: string;

  private constructor(
    private readonly url: URL,
    private readonly flags: NotifyFlags,
    private readonly subject: Subject,
  ) {
    this.outbox = new Outbox(url);
  }

  /** A bad URL is refused at once, except in a schedule's run, where it must not keep the fix from running. */
  static open(given: string, flags: NotifyFlags, subject: Subject): Notifier | undefined {
    // Every user can see a command line.
    if (!given.startsWith("@")) process.title = "runbook";
    try {
      return new Notifier(urlOf(given, "--notify"), flags, subject);
    } catch (error) {
      if (!flags.schedule || flags.dryRun) throw error;
      warn(`nobody will be told of this run: ${messageOf(error)}`);
      return undefined;
    }
  }

  hideIn(secrets: Secrets): void {
    for (const text of [this.url.href, this.flags.notify ?? ""]) if (/^http/i.test(text)) secrets.hide(text);
  }

  follow(event: RunEvent, { changes, task }: RunState): void {
    if (event.type === "command-started") this.failures.clear();
    if (
      event.type === "task-finished" &&
      !event.ignored &&
      ["failed", "unreachable"].includes(event.status)
    ) {
      const said = event.output?.stderr?.split("\n").at(-1);
      this.failures.set(event.host, [`"${task?.name}"`, event.message, said].filter(Boolean).join(": "));
    }
    if (event.type !== "undone" || ["restored", "unchanged", "irreversible"].includes(event.outcome)) return;
    const { host = "", task: name } = changes.get(event.id)?.intent ?? {};
    this.failures.set(
      host,
      [`the undo of "${name}"`, event.outcome, event.message].filter(Boolean).join(": "),
    );
  }

  /** A post that fails becomes a notice in the run's journal. */
  async tellOfRun(run: Run, summary: Summary): Promise<void> {
    const { started, command } = run.state;
    if (summary.ending === "held") return;
    const news = newsOfRun(run.state, summary, this.failures);
    const about = command?.command === "apply" ? started?.playbook : run.id;
    const masked = news && rewriteStrings(news, (text) => run.secrets.mask(text));
    await this.tell(`${about}`, masked, (text) => run.notice(text));
  }

  /** For an error that ends the command, or with `undefined` for a command that had none. */
  async tellOfEnd(error?: unknown): Promise<void> {
    if (error === undefined) return this.tell("", undefined);
    const { problems, exitCode } =
      error instanceof Refusal ? error : new Refusal({ message: messageOf(error) }, Exit.failed);
    // A person at the terminal has just read it.
    if (this.isAttended || exitCode === Exit.held || exitCode === Exit.interrupted) return;
    await this.tell("", newsOfProblems({ ...this.subject, reason: this.flags.reason, exitCode }, problems));
  }

  /** Without news, the topic is calm again, and what comes next is new. */
  async tell(about: string, news: News | undefined, onFailure = warn): Promise<void> {
    const { schedule, inventory, limit, dryRun } = this.flags;
    if (dryRun) return;
    const topic = JSON.stringify([this.subject, schedule, inventory, limit, about]);
    if (!news) return this.outbox.forget(topic);
    // Whoever starts a command that changes something has done a new thing. A schedule may do one every minute.
    const mayRepeat = schedule !== undefined || (!this.isAttended && news.changes.length === 0);
    if (mayRepeat && this.outbox.hasTold(topic, gistOf(news))) return;
    const body = webhookBody({ ...news, schedule }, new Date().toISOString());
    await this.flush(() => {});
    let objection: string | undefined;
    const isAnswered = await this.attempt(() =>
      this.post(body).catch((error: unknown) => {
        if (!isBadPost(error)) throw error;
        objection = messageOf(error);
      }),
    );
    const isSent = isAnswered && objection === undefined;
    const isKept = !isAnswered && this.outbox.keep(body);
    if (isSent || isKept) this.outbox.noteTold(topic, gistOf(news));
    if (isSent) return;
    const later = isKept ? " The next command with this --notify sends it." : "";
    onFailure(`The webhook at ${this.url.host} was not told of this: ${objection ?? this.fault}.${later}`);
  }

  /** Sends the posts that earlier commands could not. */
  async flush(onFailure = warn): Promise<void> {
    if (this.flags.dryRun || this.fault) return;
    if (!(await this.attempt(() => this.outbox.flush((body) => this.post(body)))))
      onFailure(`The webhook at ${this.url.host} has still not been told of an earlier run: ${this.fault}.`);
  }

  private async attempt(work: () => Promise<unknown>): Promise<boolean> {
    if (this.fault === undefined)
      await work().catch((error: unknown) => {
        this.fault = messageOf(error);
      });
    return this.fault === undefined;
  }

  private post(body: string): Promise<string> {
    return send({
      url: this.url,
      seconds: POST_SECONDS,
      headers: { "content-type": "application/json" },
      body,
    });
  }
}
