import { Writable } from "node:stream";
import { Secrets } from "../../src/base/secrets.ts";
import { runPlaybook } from "../../src/engine/playbook.ts";
import { rollBackPlays } from "../../src/engine/rollback.ts";
import { Run } from "../../src/engine/run.ts";
import { Site } from "../../src/engine/site.ts";
import { runStarted } from "../../src/engine/start.ts";
import { conclude } from "../../src/engine/summary.ts";
import { loadInventory } from "../../src/inventory/load.ts";
import { decodeLines, encodeLine } from "../../src/journal/lines.ts";
import { replay } from "../../src/journal/state.ts";
import { newRunId } from "../../src/journal/store.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { Unreachable } from "../../src/transport/transport.ts";

/**
 * The real engine, on real shells of a lab host, in a runner that can die at any journal write or host
 * request. The journal's disk is a stand-in, which loses any part of what was not synced.
 */
export class MortalRun {
  id = newRunId();
  disk = Buffer.alloc(0);
  /** A disk that only says it has synced. On it, an intent is recorded after its change. */
  lyingDisk = false;

  constructor(
    private readonly host,
    private readonly file: string,
    private readonly random: () => number,
  ) {}

  /** Gives the exit code, or `crashed` if the command got as far as step `crashAt`. */
  async command(command: "apply" | "resume" | "rollback", crashAt = Number.POSITIVE_INFINITY) {
    const sources = new Sources();
    const playbook = loadPlaybook(this.file, sources);
    const options = { tags: [], skipTags: [], become: false, force: false };
    const site = new Site(await loadInventory([`${this.host.name},`]), options, new Map());
    if (command === "apply")
      this.disk = Buffer.from(encodeLine(runStarted(this.id, site, playbook, new Secrets()), 1));
    const { events, length } = decodeLines(this.disk, "journal");
    this.disk = this.disk.subarray(0, length);

    let [steps, lines, synced, dead] = [0, events.length, length, false];
    const shells = [];
    const someOf = (count) => [0, count, Math.floor(this.random() * count)][Math.floor(this.random() * 3)];
    const die = () => {
      dead = true;
      this.disk = this.disk.subarray(0, synced + someOf(this.disk.length - synced));
      for (const shell of shells) shell.close();
    };
    const alive = () => {
      if (dead) throw new Error("the runner is dead");
    };
    const journal = {
      append: (event) => {
        alive();
        this.disk = Buffer.concat([this.disk, Buffer.from(encodeLine(event, ++lines))]);
        if (++steps === crashAt) die();
      },
      sync: async () => {
        alive();
        if (!this.lyingDisk) synced = this.disk.length;
      },
      close() {},
    };
    const shell = async () => {
      if (dead) throw new Unreachable("the runner is dead");
      const real = shellOverProcess(this.host.spawn(["/bin/sh"]));
      shells.push(real);
      const write = (request, _, done) => {
        const last = !dead && ++steps === crashAt;
        if (!dead) real.stdin.write(last ? request.subarray(0, someOf(request.length)) : request);
        if (last) die();
        done();
      };
      return { ...real, stdin: new Writable({ write }) };
    };
    const transport = { connect: async () => ({ shell, close() {} }) };

    const state = replay(events);
    const run = new Run({
      id: this.id,
      state,
      journal,
      view() {},
      transport,
      dryRun: false,
      forks: 1,
      reconnectSeconds: 0,
    });
    run.begin(command);
    const stage = { run, site, sources, step: false, verbosity: 0 };
    const ending =
      command === "rollback"
        ? await rollBackPlays(run, site, [...state.plays.keys()], { cause: "request", force: false }).then(
            () => "rolled-back",
          )
        : await runPlaybook(stage, playbook);
    const { exitCode } = await conclude(run, ending, "");
    return dead ? "crashed" : exitCode;
  }
}
