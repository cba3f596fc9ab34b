import { createHash } from "node:crypto";
import { groupBy } from "../../base/group.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { printable } from "../../base/text/printable.ts";
import type { Answer, AnswerListener } from "../../journal/answer.ts";
import { FORMAT } from "../../journal/events.ts";
import type { Credentials } from "../../transport/transport.ts";
import { type Block, codeBlocks, item, type Mark } from "../layout/blocks.ts";
import { forEachHost } from "../layout/each-host.ts";
import { hostRange } from "../layout/host-range.ts";
import { print, toJsonLines } from "../layout/output.ts";
import { styleFor } from "../layout/style.ts";
import { oneLine } from "../layout/text.ts";
import { Keyboard } from "../terminal/keyboard.ts";
import { plainCanvas } from "../terminal/plain-canvas.ts";
import { terminalCredentials } from "../terminal/prompts.ts";

type Status = Answer["status"];

/** In the order shown: what needs a look comes last, next to the prompt. */
const STATUSES: Record<Status, { mark: Mark; label: string }> = {
  ok: { mark: "ok", label: "ok" },
  failed: { mark: "failed", label: "failed" },
  "in-doubt": { mark: "unknown", label: "in doubt" },
  unreachable: { mark: "warning", label: "unreachable" },
  "not-started": { mark: "skipped", label: "not started" },
};
const ORDER = Object.keys(STATUSES) as Status[];

/** After this long, a terminal is told which hosts hold up the answers. */
const SHOW_PENDING_SECONDS = 3;

/** Hosts that are found held within this time are named in one line. */
const GATHER_HELD_MILLISECONDS = 1000;

interface AnswerGroup {
  answer: Answer;
  hosts: string[];
}

const byName = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });

function groupItem({ answer, hosts }: AnswerGroup): Block {
  const { status, message, advice, stdout, stderr } = answer;
  const { mark, label } = STATUSES[status];
  const verdict = answer.code ? `exit ${answer.code}` : status !== "ok" && label;
  const errors = codeBlocks(stderr).flatMap((block) => [item("standard error:"), block]);
  const body = [...codeBlocks(stdout), ...errors, ...(advice ? [item(advice)] : [])];
  const text = [verdict, message].filter(Boolean).join(": ");
  const silent = stdout !== undefined && body.length === 0;
  const line = text
    ? item(text, { mark, hosts: hostRange(hosts), body })
    : item(hostRange(hosts), { mark, body, note: silent ? "no output" : undefined });
  return stdout?.trim() ? forEachHost(line, hosts.length, "from") : line;
}

/** Shows one command's answers: folded at the end, as lines when they come, or as JSON Lines. */
export class ExecScreen implements AnswerListener {
  readonly onOutput: AnswerListener["onOutput"];
  /** Absent unless a person is at a terminal. */
  readonly credentials?: Credentials;
  private readonly canvas = plainCanvas(process.stderr);
  private readonly groups = new Map<string, AnswerGroup>();
  private readonly pending: Set<string>;
  /** The hosts that a run holds and that have not been named yet, with what is said of the holder. */
  private readonly held: { host: string; message: string }[] = [];
  private heldTimer?: NodeJS.Timeout;

  constructor(
    hosts: string[],
    private readonly options: { json?: boolean; stream?: boolean },
  ) {
    const { stdin, stderr } = process;
    this.pending = new Set(hosts);
    if (options.stream) this.onOutput = (...output) => this.printLines(...output);
    if (stderr.isTTY && stdin.isTTY)
      this.credentials = terminalCredentials(new Keyboard(this.canvas, stderr));
    if (!stderr.isTTY || options.stream) return;
    this.canvas.showProgress(() => ({
      title: "Waiting for answers",
      note: formatDuration(process.uptime()),
      body: process.uptime() > SHOW_PENDING_SECONDS ? [item(hostRange([...this.pending]))] : [],
    }));
  }

  onAnswer(host: string, answer: Answer): void {
    this.pending.delete(host);
    if (this.options.json) this.emit([{ type: "answer", host, ...answer }]);
    // Each distinct answer is kept once, however many hosts give it.
    const kept = this.options.json ? { status: answer.status } : answer;
    const key = createHash("sha256").update(JSON.stringify(kept)).digest("base64");
    const group = this.groups.get(key) ?? { answer: kept, hosts: [] };
    group.hosts.push(host);
    this.groups.set(key, group);
  }

  onHeld(host: string, message: string): void {
    this.held.push({ host, message });
    this.heldTimer ??= setTimeout(() => this.printHeld(), GATHER_HELD_MILLISECONDS);
  }

  notice(text: string, hosts: string[] = []): void {
    this.canvas.write([item(text, { mark: "warning", hosts: hostRange(hosts) })]);
  }

  count(status: Status): number {
    const groups = [...this.groups.values()].filter(({ answer }) => answer.status === status);
    return groups.reduce((sum, { hosts }) => sum + hosts.length, 0);
  }

  async close(exitCode: number): Promise<void> {
    this.printHeld();
    await this.canvas.close();
    const counts = ORDER.map((status) => [status, this.count(status)] as const);
    if (this.options.json)
      return this.emit([{ type: "summary", exitCode, counts: Object.fromEntries(counts) }]);

    const { stream } = this.options;
    const rank = ({ answer }: AnswerGroup) => ORDER.indexOf(answer.status);
    const shown = [...this.groups.values()]
      .filter(({ answer }) => !stream || answer.status !== "ok")
      .map((group) => ({ ...group, range: hostRange(group.hosts) }))
      .sort((a, b) => rank(a) - rank(b) || b.hosts.length - a.hosts.length || byName(a.range, b.range));
    const total = counts
      .filter(([, count]) => count > 0)
      .map(([status, count]) => `${count} ${STATUSES[status].label}`);
    const summary: Block[] = exitCode === 0 ? [] : [{ kind: "heading", text: total.join(", ") }];
    print([...shown.map(groupItem), ...summary], stream ? process.stderr : process.stdout);
  }

  private printHeld(): void {
    clearTimeout(this.heldTimer);
    this.heldTimer = undefined;
    for (const [message, alike] of groupBy(this.held.splice(0), ({ message }) => message))
      this.notice(
        `${message}.`,
        alike.map(({ host }) => host),
      );
  }

  private printLines(host: string, stream: "stdout" | "stderr", lines: string[]): void {
    if (this.options.json) {
      this.emit(lines.map((text) => ({ type: "line", host, stream, text })));
    } else {
      const label = styleFor(process[stream]).cyan(`${oneLine(host)}:`);
      process[stream].write(lines.map((line) => `${label} ${printable(`${line}\n`)}`).join(""));
    }
  }

  private emit(events: object[]): void {
    process.stdout.write(toJsonLines(events.map((event) => ({ format: FORMAT, ...event }))));
  }
}
