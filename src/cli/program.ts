import { Command } from "commander";

/** What each file in `commands/` exports. Its action sets `process.exitCode`, or throws a `Refusal`. */
interface Definition {
  define(command: Command): void;
}

const COMMANDS: Record<string, string> = {
  diagnose: "Find the playbook for an error message, and check for its incident",
  apply: "Detect an incident, fix it and verify the fix",
  respond: "Check for the incidents whose alerts are firing, and fix those that are allowed",
  resume: "Go on where a run stopped",
  rollback: "Undo a run",
  runs: "List past runs, and the temporary fixes still in force",
  show: "Print a run's report",
  list: "List the playbooks",
  explain: "Print a playbook as a procedure, or a module's reference",
  lint: "Check playbooks without contacting any host",
  test: "Run a playbook's scenarios, without contacting any host",
  hosts: "List the hosts that a pattern matches",
  exec: "Run one shell command on many hosts",
  schedule: "Run a playbook unattended, from a systemd timer or cron",
  expire: "Undo the temporary fixes whose time is up",
  prune: "Remove old journals and host backups",
  completion: "Print a shell's completion script",
};

const EXAMPLES = `
Examples:
  runbook diagnose "net/http: TLS handshake timeout"
  runbook apply haproxy-exhaustion --dry-run
  runbook apply haproxy-exhaustion
  runbook rollback`;

/** Only the commands that `wanted` names are loaded and given their flags, which keeps start-up short. */
export async function buildProgram(wanted: (name: string) => boolean = () => true): Promise<Command> {
  const program = new Command("runbook")
    .description("Runs documented fixes over SSH, with confirmation, a true dry run and rollback.")
    .version(VERSION)
    .exitOverride()
    .enablePositionalOptions()
    .addHelpText("after", EXAMPLES);
  for (const [name, description] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(description);
    command.showHelpAfterError(`Next: runbook ${name} --help`);
    if (wanted(name)) ((await import(`./commands/${name}.ts`)) as Definition).define(command);
  }
  return program.showHelpAfterError("Next: runbook --help");
}
