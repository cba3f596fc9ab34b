import type { LabHost } from "../../lab/lab.ts";
import { MortalRun } from "../recovery/mortal-run.ts";
import type { Dice } from "./dice.ts";
import { STATE_FOLDER } from "./host/site-host.ts";

export type Command = "apply" | "resume" | "rollback";

export interface Ended {
  code: number | "crashed";
  /** How many points it passed at which it could have been killed. */
  steps: number;
}

/** One run of a playbook, from its apply to its rollback. */
export interface Driver {
  command(command: Command, killAt?: number): Promise<Ended>;
  /** The journal's events. */
  events(): Promise<Record<string, unknown>[]>;
  /** All that the run has shown and stored. */
  text(): Promise<string>;
}

export interface Launch {
  host: LabHost;
  file: string;
  /** Values for `-e`. */
  extraVars: string[];
  dice: Dice;
}

/** Calls `src/runs/` in this process, and dies at a journal write or part of the way through a request. */
export function inProcess({ host, file, extraVars, dice }: Launch): Driver {
  let shown = "";
  const view = (event) => {
    shown += `${JSON.stringify(event)}\n`;
  };
  const run = new MortalRun(host, file, dice.random, { extraVars, view });
  const { store } = run;
  return {
    command: async (command, killAt) => ({ code: await run.command(command, killAt), steps: run.steps }),
    events: async () => store.read(store.ids()[0]).events,
    text: async () => shown + store.text(),
  };
}

/** Runs a built CLI on the host, which it reaches over SSH, and ends it with `kill -9` after some event. */
export function overSsh({ host, file, extraVars }: Launch, cli: string): Driver {
  let shown = "";
  let id = "";
  const linesOf = (text: string) => text.split("\n").slice(0, -1);
  return {
    async command(command, killAt = Number.POSITIVE_INFINITY) {
      const target = command === "apply" ? [file, "-i", `${host.name},`] : [id];
      // Events are counted to find the moment of a kill. Other commands show what an operator would see.
      const view = command === "apply" || Number.isFinite(killAt) ? ["--json"] : ["--diff", "-v"];
      const flags = ["--yes", ...view, ...extraVars.flatMap((value) => ["-e", value])];
      const env = { RUNBOOK_STATE_DIR: STATE_FOLDER };
      const running = host.start(["node", cli, command, ...target, ...flags], { env, input: "" });
      running.child.stdout.on(
        "data",
        () => linesOf(running.stdout).length >= killAt && running.kill("SIGKILL"),
      );
      const { code, stdout, stderr } = await running.done;
      shown += stdout + stderr;
      if (stdout === "") throw new Error(`${command} exited ${code}: ${stderr}`);
      id ||= JSON.parse(linesOf(stdout)[0]).run;
      return { code: code === 137 ? "crashed" : code, steps: linesOf(stdout).length - 1 };
    },
    events: async () =>
      linesOf(await host.read(`${STATE_FOLDER}/${id}/journal.jsonl`)).map((line) => JSON.parse(line)),
    text: async () => shown + (await host.sh(`find ${STATE_FOLDER} -type f -exec cat {} +`)),
  };
}
