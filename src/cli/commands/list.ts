import type { Command } from "commander";
import { Refusal } from "../../base/errors/problem.ts";
import { listPlaybooks, unreadPlaybookFolders } from "../../playbook/catalogue.ts";
import { loadPlaybook } from "../../playbook/load/load.ts";
import { isBuiltIn } from "../../playbook/paths.ts";
import { Sources } from "../../playbook/sources.ts";
import { listBlocks, type PlaybookRow } from "../../views/commands/catalogue.ts";
import { print, toJsonLines } from "../../views/layout/output.ts";
import { warn } from "../../views/problems.ts";
import { examples } from "../flags.ts";

/** One playbook that does not load must not hide the others. */
function describe({ name, file }: { name: string; file: string }): PlaybookRow {
  const found = { name, file, builtIn: isBuiltIn(file) };
  try {
    const { title, outcome, plays } = loadPlaybook(file, new Sources());
    return { ...found, title: title ?? plays[0]?.name, outcome, loads: true };
  } catch (error) {
    if (error instanceof Refusal) return { ...found, loads: false };
    throw error;
  }
}

function list({ json = false }): void {
  for (const { message, hint } of unreadPlaybookFolders()) warn(message, hint);
  const playbooks = listPlaybooks().map(describe);
  if (json) process.stdout.write(toJsonLines(playbooks));
  else print(listBlocks(playbooks), process.stdout);
}

export function define(command: Command): void {
  command.option("--json", "print them as JSON Lines").action(list);
  examples(command, "runbook list");
}
