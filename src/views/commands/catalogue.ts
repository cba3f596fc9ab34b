import type { Problem } from "../../base/errors/problem.ts";
import { quote } from "../../base/shell.ts";
import type { Block } from "../layout/blocks.ts";
import type { Stream } from "../layout/style.ts";
import { counted } from "../layout/text.ts";
import { renderProblems } from "../problems.ts";
import { nextBlocks } from "../run/outcome.ts";

export interface PlaybookRow {
  name: string;
  file: string;
  builtIn: boolean;
  loads: boolean;
  title?: string;
  outcome?: string;
}

function aboutOf({ name, file, builtIn, loads, title = "" }: PlaybookRow): string {
  const about = loads ? title : `Does not load: see runbook lint ${quote(name)}`;
  return builtIn ? about : `${about} (${file})`;
}

export function listBlocks(playbooks: PlaybookRow[]): Block[] {
  const rows = playbooks.map((playbook) => [playbook.name, aboutOf(playbook)]);
  const commands = [
    { command: "runbook explain PLAYBOOK", purpose: "read its steps" },
    { command: "runbook apply PLAYBOOK --dry-run", purpose: "see what it would do" },
  ];
  return [{ kind: "table", table: { columns: ["Playbook", "For"], rows } }, ...nextBlocks(commands)];
}

export function lintReport(problems: Problem[], playbooks: number, stream: Stream, support = ""): string {
  const checked = `${support}${counted(playbooks, "playbook")} checked`;
  if (problems.length === 0) return `${checked}: no problems.\n`;
  const warnings = problems.filter(({ warning }) => warning).length;
  const counts = `${counted(problems.length - warnings, "error")}, ${counted(warnings, "warning")}`;
  return `${renderProblems(problems, stream)}\n${checked}: ${counts}.\n`;
}
