import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import type { LabHost } from "../../lab/lab.ts";
import { Dice } from "./dice.ts";
import { type Command, type Driver, inProcess, overSsh } from "./drivers.ts";
import { WITHHELD } from "./host/paths.ts";
import { differences, type Reading, SHELLS } from "./host/site-host.ts";
import { SECRET_CORE, SECRETS } from "./playbook/draft.ts";
import { FAILS } from "./playbook/failing-tasks.ts";
import { SOURCES } from "./playbook/file-tasks.ts";
import { type Playbook, tasksIn } from "./playbook/generate.ts";

/** The product did not do as it promises. `stage` says when, and is the same for like faults. */
export class Fault extends Error {
  constructor(
    readonly stage: string,
    details: string[],
  ) {
    super(`${stage}:\n${details.map((detail) => `  ${detail}`).join("\n")}`);
  }
}

/** What a playbook changes, and the host that it runs on. */
export interface Site {
  host: LabHost;
  original: Reading;
  /** A pattern for more that no run may show or record. */
  withheld?: string;
  read(): Promise<Reading>;
  reset(shell: string): Promise<void>;
  touched?(): void;
}

export interface TrialSetup {
  site: Site;
  /** A folder of this machine that the host sees too. */
  folder: string;
  seed: number;
  /** The built CLI to run. Without one, the commands run in this process. */
  cli?: string;
  count(what: string): void;
}

export const toYaml = (playbook: Playbook) =>
  stringify(playbook, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false, blockQuote: false });

/** A rollback restarts no pod that came of an eviction or a scale. It must name those, and only then exit 3. */
const namesStalePods = ({ type, text }: Record<string, unknown>) =>
  type === "notice" && /^Started while .*: pod /.test(String(text));
const isOfPods = (difference: string) => difference.startsWith("pods of ");

const isMeantToFail = (name: unknown) => String(name).startsWith(FAILS);

/** One playbook's test: it is run and rolled back, and then run, killed, resumed and rolled back. */
export class Trial {
  private readonly dice: Dice;
  private readonly shell: string;
  /** What `apply` and `resume` must exit with. */
  private readonly exitCode: number;
  private run: Driver;
  /** The commands of this run so far, as in `apply killed at 12, resume`. */
  private history: string[] = [];
  /** The last command named pods that still have what it undid. */
  private hasNamedPods = false;

  constructor(
    private readonly playbook: Playbook,
    private readonly setup: TrialSetup,
  ) {
    this.dice = new Dice(~setup.seed);
    this.shell = this.dice.pick([...SHELLS, "dash", "dash"]);
    const last = playbook.plays.at(-1)?.tasks.at(-1);
    this.exitCode = isMeantToFail(last?.name) && !last?.ignore_errors ? 1 : 0;
  }

  /** Throws a `Fault` at the first thing that is wrong. */
  async carryOut(): Promise<void> {
    const { dice, exitCode, playbook } = this;
    const { site } = this.setup;
    await this.startRun();
    const steps = await this.command("apply", exitCode);
    await this.checkFailures();
    const unbroken = await site.read();
    if (differences(site.original, unbroken).length > 0) this.setup.count("unbroken runs that left a change");
    if (exitCode === 1 && playbook.plays.length === 1 && !playbook.plays[0].on_failure)
      await this.checkOriginal(unbroken, "the host is not as it was after a failed play");
    const stepsOfUndo = await this.rollBack();

    await this.startRun();
    const taken = await this.kill("apply", steps);
    if (dice.chance(0.2)) await this.kill("resume", Math.max(steps - taken, 3));
    await this.command("resume", exitCode);
    this.check("the host is not as after an unbroken run", differences(unbroken, await site.read()));
    if (dice.chance(0.3)) await this.kill("rollback", stepsOfUndo);
    await this.rollBack();

    if (!dice.chance(0.25)) return;
    await this.startRun();
    await this.kill("apply", steps);
    await this.rollBack();
  }

  private async startRun(): Promise<void> {
    const { site, folder, cli } = this.setup;
    const files = { ...SOURCES, "fix.yaml": toYaml(this.playbook), "secrets.json": JSON.stringify(SECRETS) };
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    await site.reset(this.shell);
    const extraVars = this.playbook.inputs ? [`@${folder}/secrets.json`] : [];
    const launch = { host: site.host, file: join(folder, "fix.yaml"), extraVars, dice: this.dice };
    this.run = cli ? overSsh(launch, cli) : inProcess(launch);
    this.history = [];
  }

  /** Gives the number of steps that it took. */
  private async command(command: Command, usual: number, killAt?: number): Promise<number> {
    this.setup.site.touched?.();
    const { code, steps } = await this.run.command(command, killAt);
    this.history.push(code === "crashed" ? `${command} killed at ${killAt}` : command);
    this.setup.count(code === "crashed" ? `${command} killed` : `${command} exit ${code}`);
    const events = code === "crashed" ? [] : await this.run.events();
    const start = events.findLastIndex(({ type }) => type === "command-started");
    this.hasNamedPods = events.slice(start).some(namesStalePods);
    const wanted = command === "rollback" && this.hasNamedPods ? 3 : usual;
    if (code !== "crashed" && code !== wanted)
      this.check(`${command} exited ${code}, not ${wanted}`, [
        "its complaints:",
        ...(await this.complaints()),
      ]);
    return steps;
  }

  private kill(command: Command, steps: number): Promise<number> {
    return this.command(command, command === "rollback" ? 0 : this.exitCode, this.dice.between(1, steps));
  }

  private async rollBack(): Promise<number> {
    const steps = await this.command("rollback", 0);
    await this.checkOriginal(await this.setup.site.read(), "the host is not as it was");
    const secrets = [SECRET_CORE, WITHHELD, this.setup.site.withheld ?? []].flat().join("|");
    const secret = new RegExp(`.{0,100}(${secrets}).{0,40}`, "gi");
    const text = await this.run.text();
    const leaks = new RegExp(secrets, "i").test(text) ? text.match(secret) : [];
    this.check("a secret is in the output or the journal", [...new Set(leaks)].slice(0, 3));
    return steps;
  }

  /** Leaves out the processes that `kill` ends, if the run recorded a change with no undo before making it. */
  private async checkOriginal(found: Reading, stage: string): Promise<void> {
    const changes = (await this.run.events()).flatMap((event) =>
      event.type === "intent" ? event.changes : [],
    );
    const killed = changes.some(({ change }) => change.kind === "command" && !change.undo);
    const all = differences(this.setup.site.original, found);
    if (this.hasNamedPods && !all.some(isOfPods)) this.check("it named pods that are as they were", [""]);
    const isExcused = (difference: string) =>
      (killed && difference.startsWith("process leak ")) || (this.hasNamedPods && isOfPods(difference));
    this.check(
      stage,
      all.filter((difference) => !isExcused(difference)),
    );
  }

  /** Just the tasks that were written to fail have failed. */
  private async checkFailures(): Promise<void> {
    const events = await this.run.events();
    const nameOf = (step) =>
      events.find((event) => event.type === "task-started" && event.step === step)?.name;
    const failed = events.filter(({ status }) => status === "failed").map(({ step }) => nameOf(step));
    const meant = tasksIn(this.playbook.plays.flatMap(({ tasks }) => tasks)).map(({ name }) => name);
    const wanted = meant.filter(isMeantToFail);
    if (`${failed}` !== `${wanted}`)
      this.check("other tasks failed than were meant to", [
        `wanted: ${wanted}`,
        ...(await this.complaints()),
      ]);
  }

  private async complaints(): Promise<string[]> {
    return (await this.run.events()).flatMap(({ type, status, outcome, message, reason, diff, output }) => {
      const said = [message ?? reason, diff, output?.stderr].filter(Boolean).join("; ");
      return said && status !== "skipped" ? [`${type} ${status ?? outcome ?? ""}: ${said}`] : [];
    });
  }

  private check(stage: string, wrong: string[]): void {
    const how = `${this.setup.cli ? "the CLI" : "in process"}, under ${this.shell}: ${this.history.join(", ")}`;
    if (wrong.length > 0) throw new Fault(stage, [`(${how})`, ...wrong]);
  }
}
