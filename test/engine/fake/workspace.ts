import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { Refusal } from "../../../src/base/errors/problem.ts";
import { findRun } from "../../../src/journal/history/store.ts";
import { applyPlaybook } from "../../../src/runs/apply.ts";
import { expireRuns, keepFixes } from "../../../src/runs/expire.ts";
import { History } from "../../../src/runs/history/history.ts";
import { pruneRuns } from "../../../src/runs/prune.ts";
import { resumeRun } from "../../../src/runs/resume.ts";
import { rollBackRun } from "../../../src/runs/rollback.ts";
import { Unreachable } from "../../../src/transport/transport.ts";
import { renderProblems } from "../../../src/views/problems.ts";
import { plainCanvas } from "../../../src/views/terminal/plain-canvas.ts";
import { RunPrinter } from "../../../src/views/terminal/run-printer.ts";
import { MemoryKeeper } from "../../runs/history/memory-keeper.ts";
import { MemoryStore } from "../../runs/memory-store.ts";
import { hostNames, playbookOf } from "../../runs/tasks.ts";
import { FakeClock } from "./clock.ts";
import { FakeHost, fakeTransport } from "./host.ts";

/**
 * One test's playbook, history, fake hosts and fake clock, behind the entry points that the CLI calls.
 *
 * A command takes the options of its function in src/runs, those of the `Runner`, and `run`, an id. It says
 * yes unless it is given an `operator`. It gives `{ code, stdout, stderr, events, finished, statuses,
 * notices, summary }`, and until then can be ended with `interrupt()` or `kill()`.
 */
export class FakeWorkspace {
  readonly folder = mkdtempSync(join(tmpdir(), "runbook-fake-"));
  readonly file = join(this.folder, "fix.yaml");
  readonly clock = new FakeClock();
  readonly controller = new FakeHost("localhost");
  readonly hosts: FakeHost[];
  store = new MemoryStore();
  /** Stand-ins by name, once the site has keepers. */
  keepers?: Record<string, MemoryKeeper>;
  private latest: Promise<unknown>;

  constructor(count: number) {
    this.hosts = hostNames(count).map((name) => new FakeHost(name));
    onTestFinished(() => rmSync(this.folder, { recursive: true }));
  }

  get host(): FakeHost {
    return this.hosts[0];
  }

  /** A list of tasks makes one play for all hosts. */
  write(playbook, keywords = {}): this {
    return this.writeBeside("fix.yaml", playbookOf(playbook, keywords));
  }

  /** A file that the playbook reads. */
  writeBeside(name: string, content): this {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : stringify(content, { version: "1.1" }));
    return this;
  }

  /** Gives the site these keepers, beside the hosts in the group `nodes`. */
  withKeepers(...names: string[]): this {
    // Those of an earlier site still answer for its runs.
    this.keepers = {
      ...this.keepers,
      ...Object.fromEntries(names.map((name) => [name, new MemoryKeeper()])),
    };
    const nodes = this.hosts.map(({ name }) => name);
    return this.writeBeside("site.ini", ["[nodes]", ...nodes, "[runbook_history]", ...names, ""].join("\n"));
  }

  /** Goes on from a machine that has no runs. Gives the store of the one that is left. */
  changeMachine(store = new MemoryStore()): MemoryStore {
    const left = this.store;
    this.store = store;
    return left;
  }

  private get inventory(): string[] {
    return [this.keepers ? join(this.folder, "site.ini") : `${this.hosts.map(({ name }) => name)},`];
  }

  apply(options = {}) {
    const { inventory } = this;
    return this.command(options, (runner) => applyPlaybook(runner, this.file, { inventory, ...options }));
  }

  /** As `runbook runs`, which leaves the site's runs in `store`. */
  fetch(options = {}) {
    return this.command(options, ({ history }) => history.fetchAll().then(() => ({ exitCode: 0 })));
  }

  prune(options = {}) {
    return this.command(options, async (runner) => {
      const { missed } = await pruneRuns(runner, { olderThan: 0, ...options });
      return { exitCode: missed.length };
    });
  }

  resume(options = {}) {
    return this.command(options, async (runner) =>
      resumeRun(runner, await find(runner, options.run), options),
    );
  }

  rollback(options = {}) {
    return this.command(options, async (runner) =>
      rollBackRun(runner, await find(runner, options.run), options),
    );
  }

  expire(options = {}) {
    const ids = options.run ? [options.run] : this.store.ids();
    return this.command(options, (runner, onPassedOver) =>
      expireRuns(runner, ids, { ...options, onPassedOver }),
    );
  }

  keep(run: string, options = {}) {
    return this.command(options, (runner) => keepFixes(runner, run).then(() => ({ exitCode: 0 })));
  }

  /** The lines of `/srv/log`, which commands write to so that a test can count them. */
  log(host = this.host): string[] {
    return (host.read("/srv/log") ?? "").split("\n").filter(Boolean);
  }

  logs(): string[][] {
    return this.hosts.map((host) => this.log(host));
  }

  async logged(line: string, host = this.host): Promise<void> {
    const ended = this.latest.then(() => "ended");
    while (!this.log(host).includes(line)) {
      if (await Promise.race([host.nextChange(), ended]))
        throw new Error(`the command ended before "${line}"`);
    }
  }

  /** Lets `gated` end and `needsOpen` pass. */
  open(host = this.host): void {
    host.write("/srv/open", "");
  }

  /** All that the runs have stored. */
  stored(): string {
    return this.store.text();
  }

  private command(options, work) {
    const { store, clock } = this;
    const hosts = [...this.hosts, this.controller];
    const shown = { stdout: "", stderr: "", events: [] };
    const canvas = plainCanvas({ write: (text) => (shown.stdout += text) });
    const printer = new RunPrinter(canvas, { verbosity: 0, diff: false, ...options });
    let [operation, killed] = [undefined, false];
    const { connect } = fakeTransport(hosts);
    const alive =
      (action) =>
      async (...given) => {
        if (killed) throw new Unreachable("the runner is dead");
        return action(...given);
      };
    const runner = {
      ...{ store, clock, passwords: {}, forks: 50, verbosity: 0, reconnectSeconds: 0 },
      ...{ yes: !options.operator, ask: options.operator?.line, ...options },
      transport: {
        connect: alive((target) => connect(target).then((one) => ({ ...one, shell: alive(one.shell) }))),
      },
      view(event, state) {
        if (killed) return;
        shown.events.push(JSON.parse(JSON.stringify(event)));
        printer.handle(event, state);
      },
      watch(started) {
        operation = started;
        return () => {};
      },
    };
    const complain = (problems) => (shown.stderr += renderProblems(problems, {}));
    const keeperAt = ({ host }) =>
      this.keepers[host.target.name].asSeenBy(() => killed || options.cutOff?.());
    const warn = (problem) => complain([problem]);
    if (this.keepers)
      runner.history = new History(runner, {
        inventory: this.inventory,
        patienceSeconds: 60,
        ...options,
        warn,
        keeperAt,
      });

    const finish = async () => {
      let code: number;
      try {
        code = (await work(runner, complain)).exitCode;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        complain(error.problems);
        code = error.exitCode;
      } finally {
        await canvas.close();
        await runner.history?.close();
        if (killed) store.beforeWrite = () => {};
      }
      const [fault] = [...hosts, options.operator].flatMap((one) => one?.faults ?? []);
      if (fault) throw fault;
      return { code: killed ? "killed" : code, ...shown, ...digest(shown.events) };
    };
    this.latest = finish();
    return Object.assign(this.latest, {
      /** As one Ctrl-C. */
      interrupt: () => operation.stop(),
      /** As `kill -9`: nothing more is written or sent. */
      kill() {
        killed = true;
        store.beforeWrite = () => {
          throw new Error("the runner is dead");
        };
        for (const host of hosts) host.loseLink();
      },
    });
  }
}

const find = ({ store, history }, name) => (history ? history.find(name) : findRun(store, name));

function digest(events) {
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  const finished = ofType("task-finished");
  const statuses = finished.map(({ status }) => status);
  return { finished, statuses, notices: ofType("notice"), summary: ofType("summary").at(-1) };
}

export const fakeWorkspace = (hosts = 1) => new FakeWorkspace(hosts);
