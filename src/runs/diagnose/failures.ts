import type { Gap } from "../../journal/diagnosis.ts";
import type { HostLeft, RunEvent, TaskFinished } from "../../journal/events.ts";

const lastLine = (text = "") => text.trim().split("\n").at(-1);

/** The task's message, with its command's last words or exit code, or what its module showed. */
function causeOf({ message = "", status, output, displays }: TaskFinished): string {
  const code =
    output?.code && !message.includes(`${output.code}`) ? `exit code ${output.code}, and no output` : "";
  const said =
    lastLine(output?.stderr) || lastLine(output?.stdout) || code || lastLine(displays?.at(-1)?.text) || "";
  return [message, message.includes(said) ? "" : said].filter(Boolean).join(": ") || status;
}

/** Turns the events of a `detect` into what it could not look at, each with its cause. */
export class Failures {
  readonly gaps: Gap[] = [];
  /** By step. A templated name may differ from one batch of hosts to the next. */
  private readonly names = new Map<string, string>();
  /** A failure is a gap only once it is clear that no rescue makes it good. */
  private readonly failedOn = new Map<string, Gap[]>();
  private readonly lastOfTask = new Map<string | undefined, Gap>();
  private last?: Gap;
  private readonly unreachable = new Set<string>();

  take(event: RunEvent): void {
    if (event.type === "task-started") this.names.set(event.step, event.name);
    if (event.type === "task-finished") this.finished(event);
    if (event.type === "host-left" && event.reason !== "unreachable") this.left(event);
  }

  private finished(event: TaskFinished): void {
    const { step, host, status, ignored, advice } = event;
    if (status === "failed" && !ignored) {
      this.last = { host, task: this.names.get(step), message: causeOf(event), advice };
      this.lastOfTask.set(this.last.task, this.last);
      this.failedOn.set(host, [...(this.failedOn.get(host) ?? []), this.last]);
    }
    for (const message of event.unchecked ?? []) this.gaps.push({ host, message, kind: "unchecked" });
    // Even under ignore_unreachable, nobody has seen that host.
    if (status === "unreachable" && !this.unreachable.has(host)) {
      this.unreachable.add(host);
      this.gaps.push({ host, message: causeOf(event), advice });
    }
  }

  private left({ host, task }: HostLeft): void {
    const own = this.failedOn.get(host) ?? [];
    const first = own.findLastIndex((failure) => failure.task === task);
    // After the first come those of its `rescue` or `always`, which often say more.
    if (first >= 0) this.gaps.push(...own.slice(first));
    else {
      // Under run_once, one host's failure is that of all.
      const shared = this.lastOfTask.get(task) ?? this.last;
      const message = shared
        ? `on ${shared.host}, for all: ${shared.message}`
        : "another host's failure ended the play";
      this.gaps.push({ host, task, message, sharedCause: shared?.message });
    }
  }
}
