import { Refusal } from "../base/problem.ts";
import { Secrets } from "../base/secrets.ts";
import { quote } from "../base/shell.ts";
import type { Passwords } from "../engine/fleet.ts";
import { Run, type RunSetup } from "../engine/run.ts";
import { conclude } from "../engine/summary.ts";
import type { CommandStarted, Ending, Summary } from "../journal/events.ts";
import { openScreen, type Screen } from "../views/screen.ts";
import { access } from "./access.ts";
import type { DrivingFlags } from "./flags.ts";
import { stopOnInterruption } from "./interruptions.ts";

/** What a command that drives runs has set up before it takes one in hand. */
export class Driver {
  private constructor(
    readonly flags: DrivingFlags,
    readonly screen: Screen,
    private readonly transport: RunSetup["transport"],
    readonly passwords: Passwords,
  ) {}

  /** Sees to it that the screen is closed before an error is printed. */
  static async use<T>(flags: DrivingFlags, work: (driver: Driver) => Promise<T>): Promise<T> {
    const screen = await openScreen({
      json: flags.json === true,
      verbosity: flags.verbose ?? 0,
      diff: flags.diff === true,
    });
    try {
      const { transport, passwords } = await access(flags, screen.credentials);
      return await work(new Driver(flags, screen, transport, passwords));
    } finally {
      await screen.close();
    }
  }

  /** Refuses to go on unless somebody can say yes, or has. */
  needConsent(): void {
    if (this.flags.yes || this.flags.dryRun || this.screen.operator) return;
    throw new Refusal({
      message: "this may change hosts, and there is no terminal to ask at",
      hint: "add --yes to go ahead without asking, or --dry-run to see the plan",
    });
  }

  get ask(): RunSetup["ask"] {
    return this.screen.operator?.line;
  }

  newRun(kept: Pick<RunSetup, "id" | "state" | "journal">, secrets = new Secrets()): Run {
    const { flags, screen, transport, ask } = this;
    const { dryRun = false, forks, assume } = flags;
    // A new title takes the place of the arguments in the process list.
    if (process.argv.some((word) => withoutSecrets(word, secrets) !== word)) process.title = "runbook";
    const operator = flags.yes || dryRun ? undefined : screen.operator;
    return new Run({ ...kept, view: screen.view, transport, operator, ask, secrets, dryRun, forks, assume });
  }

  /** From `command-started` to `summary`. */
  async drive(
    run: Run,
    command: CommandStarted["command"],
    work: () => Promise<Ending>,
    again = commandLine(run),
  ): Promise<Summary> {
    const stopListening = stopOnInterruption(run, this.flags.deadline);
    try {
      run.begin(command);
      return await conclude(run, await work(), again);
    } finally {
      await run.fleet.close();
      stopListening();
    }
  }
}

function withoutSecrets(word: string, secrets: Secrets): string {
  return secrets.mask(word).replace(/(ansible_\w*pass\w*"?\s*[=:]).*/s, "$1…");
}

/** Short flags may be run together, as in `-vn`, and the last of them may take a value. */
function withoutDryRun(word: string): string[] {
  const rest = word.replace(/^-[nCyvDbkK]+/, (flags) => flags.replace(/[nC]/g, ""));
  return ["--dry-run", "--check"].includes(word) || (rest === "-" && rest !== word) ? [] : [rest];
}

/** The command line as it was typed, but for the dry run and any secret. */
function commandLine({ secrets }: Run): string {
  const words = process.argv.slice(2).flatMap(withoutDryRun);
  const masked = words.map((word) => withoutSecrets(word, secrets));
  return ["runbook", ...masked.map((word) => (/^[\w.-]+=[\w./:,-]*$/.test(word) ? word : quote(word)))].join(
    " ",
  );
}
