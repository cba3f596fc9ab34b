import { endsWithin } from "../../base/clock.ts";
import { Refusal } from "../../base/errors/problem.ts";
import type { RunContext } from "../../engine/executor.ts";
import { ifKnown } from "../../engine/host-error.ts";
import { patternOf } from "../../engine/keywords/play.ts";
import { expectAffected } from "../../engine/play/affected.ts";
import { outsideLimit, passedOver } from "../../engine/play/coverage.ts";
import { checkHosts, hostsOf, LimitedOut, patternScope } from "../../engine/play/hosts.ts";
import { detect } from "../../engine/play/playbook.ts";
import type { Run } from "../../engine/run.ts";
import type { Site } from "../../engine/variables/site.ts";
import type { Check, Gap, Look } from "../../journal/diagnosis.ts";
import type { RunEvent } from "../../journal/events.ts";
import { replay } from "../../journal/state.ts";
import type { Candidate } from "../../playbook/diagnose/candidates.ts";
import type { Play } from "../../playbook/model.ts";
import { runStarted } from "../run-started.ts";
import { newRun, type Runner, unrecorded } from "../runner.ts";
import { CheckExecutor } from "./check-executor.ts";
import { Failures } from "./failures.ts";
import type { CheckReads } from "./shared-reads.ts";

/** What `diagnose` is given. Each check has a view of its own, and asks nothing. */
export type CheckRunner = Pick<Runner, "transport" | "clock" | "forks" | "store" | "passwords" | "newHost">;

const ABORT_SECONDS = 3;

/** Whether each host that was looked at lacks what the playbook is for. */
function isInstalledNowhere(looks: Look[]): boolean {
  const hostsOf = (some: Look[]) => new Set(some.flatMap(({ results }) => results.map(({ host }) => host)));
  const lacking = hostsOf(looks.filter(({ module }) => module === "not_installed"));
  return lacking.size > 0 && lacking.size === hostsOf(looks).size;
}

/** One playbook's `detect`, alone: it takes no lock and keeps no journal. */
export class Checker {
  private readonly run: Run;
  /** The verdict, if the inventory or `--limit` has no hosts for the playbook. */
  readonly misfit?: Check;
  private readonly context: RunContext;
  private readonly looks = new Map<string, Look>();
  private late = false;
  private aborted?: Promise<unknown>;
  private readonly failures = new Failures();

  constructor(
    runner: CheckRunner,
    private readonly candidate: Candidate,
    readonly site: Site,
    private readonly reads: CheckReads,
  ) {
    const { playbook, sources } = candidate;
    const state = replay([runStarted("diagnose", site, playbook, runner.clock.now())]);
    const own = { ...runner, view: (event: RunEvent) => this.take(event), verbosity: 0, reconnectSeconds: 0 };
    const executorFor = (run: Run) => new CheckExecutor(run, reads);
    this.context = { ...newRun({ ...own, executorFor }, unrecorded("diagnose", state), site), sources };
    this.run = this.context.run;
    site.onLookupCommand = () => reads.noteWait();
    expectAffected(site, playbook);
    const misfit = this.whyUnfit();
    const verdict = misfit?.kind === "limit" ? "unchecked" : "not-applicable";
    if (misfit) this.misfit = { ...this.about, verdict, findings: [], gaps: [misfit], looks: [] };
  }

  private get about(): Pick<Check, "playbook" | "title" | "outcome"> {
    const { name, title, outcome } = this.candidate.playbook;
    return { playbook: name, title, outcome };
  }

  async check(): Promise<Check> {
    const { playbook } = this.candidate;
    const { gaps } = this.failures;
    if (playbook.detect.length === 0) gaps.push({ message: "It has no detect section." });
    try {
      await detect(this.context, playbook);
    } finally {
      await this.aborted;
      await this.run.connections.close();
    }
    const { stopped } = this.run;
    if (stopped)
      gaps.push({
        message: stopped.reason ?? "It was interrupted.",
        kind: this.late ? "deadline" : undefined,
      });
    else gaps.push(...this.leftOut());
    gaps.push(...passedOver(this.site, playbook.detect));

    const looks = [...this.looks.values()].filter(({ results }) => results.length > 0);
    const findings = looks
      .flatMap(({ results }) => results)
      .flatMap(({ host, findings = [] }) => findings.map((text) => ({ host, text })));
    const isOpen = gaps.some(({ minor }) => !minor);
    const verdict = findings.length > 0 ? "confirmed" : isOpen ? "unchecked" : "ruled-out";
    const outside = outsideLimit(this.site, playbook.detect);
    return {
      ...this.about,
      verdict,
      findings,
      gaps,
      looks,
      outsideLimit: outside.length > 0 ? outside : undefined,
      notInstalled: (verdict === "ruled-out" && isInstalledNowhere(looks)) || undefined,
    };
  }

  /** Ends the check, as its time is up. */
  giveUp(reason: string): void {
    this.late = !this.run.stopped;
    this.run.stop("failed", reason);
    void this.cancel();
  }

  interrupt(): void {
    this.run.stop("interrupted");
    void this.cancel();
  }

  /** A check only reads, so its tasks need not be let finish. A host that has fallen silent is not waited for. */
  private async cancel(): Promise<void> {
    this.reads.end();
    this.aborted = endsWithin(this.run.connections.abort(), ABORT_SECONDS);
    await this.aborted;
    await this.run.connections.close();
  }

  private whyUnfit(): Gap | undefined {
    const { detect, plays } = this.candidate.playbook;
    // A pattern that cannot be worked out is a fault, which the run reports, and not a site of another kind.
    const isKnown = (play: Play) =>
      ifKnown(() => patternOf(play, patternScope(this.site, play)) ?? "") !== undefined;
    if (!detect.every(isKnown)) return undefined;
    try {
      checkHosts(this.site, detect);
      checkHosts(this.site, [...detect, ...plays]);
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof LimitedOut) return { message: error.message, kind: "limit" };
      return { message: error.message, advice: error.problems[0]?.hint };
    }
  }

  private leftOut(): Gap[] {
    const { candidate, run, site } = this;
    return candidate.playbook.detect
      .filter((play) => !run.state.plays.has(play.id))
      .filter((play) => {
        const { matched, hosts } = hostsOf(site, play);
        return matched.length > 0 && hosts.length === 0;
      })
      .map((play) => ({ message: `--limit leaves no host for "${play.name}".`, kind: "limit" }));
  }

  private take(event: RunEvent): void {
    if (event.type === "task-started" && !this.looks.has(event.step))
      this.looks.set(event.step, { name: event.name, module: event.module, results: [] });
    if (event.type === "task-finished" && event.status !== "skipped") {
      const { step, host, status, ignored, message, displays, findings, unchecked, output } = event;
      this.looks
        .get(step)
        ?.results.push({ host, status, ignored, message, displays, findings, unchecked, output });
    }
    this.failures.take(event);
  }
}
