import { Writable } from "node:stream";
import { systemClock } from "../../../src/base/clock.ts";
import { applyPlaybook } from "../../../src/runs/apply.ts";
import { History } from "../../../src/runs/history/history.ts";
import { resumeRun } from "../../../src/runs/resume.ts";
import { rollBackRun } from "../../../src/runs/rollback.ts";
import { shellOverProcess } from "../../../src/transport/process.ts";
import { Unreachable } from "../../../src/transport/transport.ts";
import { MemoryStore } from "../memory-store.ts";

/**
 * The commands' own entry points, on real shells of a lab host, in a runner that can die at any journal
 * write or host request. The journal's disk is a stand-in, which loses any part of what was not synced.
 */
export class MortalRun {
  /** A disk that only says it has synced. On it, an intent is recorded after its change. */
  lyingDisk = false;
  /** Requests that only read are no steps. To die at one leaves what dying just before it does. */
  skipsReads = false;
  store = new MemoryStore();
  /** An inventory that makes the host its own keeper. With one, each crash also destroys the runner's disk. */
  inventory?: string;
  /** How many steps the last command took. */
  steps = 0;

  constructor(
    private readonly host,
    private readonly file: string,
    private readonly random: () => number,
    private readonly options: { extraVars?: string[]; view?(event): void } = {},
  ) {}

  /** Gives the exit code, `crashed` if the command got as far as step `crashAt`, or `unknown` if there is no run. */
  async command(command: "apply" | "resume" | "rollback", crashAt = Number.POSITIVE_INFINITY) {
    const { store } = this;
    const { extraVars, view = () => {} } = this.options;
    this.steps = 0;
    let dead = false;
    const shells = [];
    const someOf = (count) => [0, count, Math.floor(this.random() * count)][Math.floor(this.random() * 3)];
    const die = () => {
      dead = true;
      for (const run of store.runs.values())
        run.journal = run.journal.subarray(0, run.synced + someOf(run.journal.length - run.synced));
      for (const shell of shells) shell.close();
    };
    store.lies = this.lyingDisk;
    store.beforeWrite = () => {
      if (dead) throw new Error("the runner is dead");
    };
    store.afterAppend = () => {
      if (++this.steps === crashAt) die();
    };
    const shell = async () => {
      if (dead) throw new Unreachable("the runner is dead");
      const real = shellOverProcess(this.host.spawn(["/bin/sh"]));
      shells.push(real);
      const write = (request, _, done) => {
        const isStep = !this.skipsReads || /rb_change|rb_save/.test(request);
        const last = !dead && isStep && ++this.steps === crashAt;
        if (!dead) real.stdin.write(last ? request.subarray(0, someOf(request.length)) : request);
        if (last) die();
        done();
      };
      return { ...real, stdin: new Writable({ write }) };
    };
    const transport = { connect: async () => ({ shell, close() {} }) };

    const runner = {
      store,
      transport,
      clock: systemClock,
      view,
      yes: true,
      forks: 1,
      reconnectSeconds: 0,
    };
    const inventory = [this.inventory ?? `${this.host.name},`];
    const history =
      this.inventory &&
      new History({ ...runner, passwords: {} }, { inventory, patienceSeconds: 60, warn() {} });
    const work = async () => {
      if (command === "apply")
        return applyPlaybook({ ...runner, history }, this.file, { inventory, extraVars });
      await history?.fetchAll();
      const [id] = store.ids();
      if (id === undefined) return { exitCode: "unknown" };
      return (command === "resume" ? resumeRun : rollBackRun)({ ...runner, history }, id, { extraVars });
    };
    const { exitCode } = await work().catch((error) => (dead && history ? {} : Promise.reject(error)));
    await history?.close();
    if (dead && history) this.store = new MemoryStore();
    return dead ? "crashed" : exitCode;
  }
}
