import { Argument, type Command, Option } from "commander";
import bash from "../completion/bash.sh?raw";
import { complete } from "../completion/complete.ts";
import zsh from "../completion/zsh.sh?raw";
import { examples } from "../flags.ts";

const SCRIPTS = { bash, zsh };

export function define(command: Command): void {
  command
    .addArgument(new Argument("<shell>", "the shell to complete in").choices(Object.keys(SCRIPTS)))
    .addOption(new Option("--line <text>", "what the scripts ask: how could this line go on?").hideHelp())
    .action(async (shell: keyof typeof SCRIPTS, { line }: { line?: string }) => {
      if (line === undefined) return void process.stdout.write(SCRIPTS[shell]);
      const { files, endings } = await complete(line);
      process.stdout.write(`${[files ? "files" : "words", ...endings].join("\n")}\n`);
    });
  examples(command, "source <(runbook completion bash)");
}
