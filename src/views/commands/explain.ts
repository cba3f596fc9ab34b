import { sortedBy } from "../../base/order.ts";
import { quote } from "../../base/shell.ts";
import type {
  ExplainedPlay,
  ModuleReference,
  Parameter,
  Procedure,
  Step,
} from "../../playbook/explain/model.ts";
import { type Block, codeBlocks, factBlocks, item, section } from "../layout/blocks.ts";
import { toMarkdown } from "../report/markdown.ts";

const OUTCOMES = {
  cures: "It removes the cause.",
  contains: "It limits the harm, and the cause remains.",
};

function parameterTable(parameters: Parameter[]): Block[] {
  const rows = parameters.map(({ name, takes, fallback, help }) => [name, takes, fallback, help]);
  return rows.length > 0
    ? [{ kind: "table", table: { columns: ["Name", "Takes", "Default", "Meaning"], rows } }]
    : [];
}

function stepBlocks(steps: Step[], prefix: string): Block[] {
  return steps.map((step, index) => {
    const number = `${prefix}.${index + 1}`;
    return item(`${number} ${step.name}`, {
      body: [...codeBlocks(step.code), ...factBlocks(step.details), ...stepBlocks(step.steps, number)],
    });
  });
}

function playBlocks(
  { name, details, variables, steps }: ExplainedPlay,
  label: string,
  number: string,
): Block[] {
  return [
    { kind: "heading", text: `${label} ${number}: ${name}` },
    ...factBlocks(details),
    ...(variables ? [item("With these variables", { body: codeBlocks(variables) })] : []),
    ...stepBlocks(steps, number),
  ];
}

/** All but its title and its notes, which each format sets in its own way. */
function procedureBlocks(procedure: Procedure): Block[] {
  const { description, outcome, symptoms, alerts, inputs, detect, plays, irreversible } = procedure;
  const gate =
    detect.length > 0 && plays.length > 0 ? "The stages run only if a check records a finding." : undefined;
  return [
    ...factBlocks([
      { label: "About", value: description },
      { label: "Outcome", value: outcome && OUTCOMES[outcome] },
      { label: "Can come of", value: procedure.causedBy.join(", ") || undefined },
      { label: "Runs", value: gate },
    ]),
    ...section("Symptoms", codeBlocks(symptoms.join("\n"))),
    ...section("Alerts", codeBlocks(alerts.join("\n"))),
    ...section("Inputs", parameterTable(inputs)),
    ...detect.flatMap((play, index) => playBlocks(play, "Check", `D${index + 1}`)),
    ...plays.flatMap((play, index) => playBlocks(play, "Stage", `${index + 1}`)),
    ...section(
      "What a rollback cannot undo",
      irreversible.map((step) => item(step)),
    ),
  ];
}

/** `typed` is what names the playbook on a command line. */
function nextCommands(typed: string): Block[] {
  const apply = `runbook apply ${quote(typed)}`;
  const commands = [
    { command: `${apply} --dry-run`, purpose: "see what it would do" },
    { command: apply, purpose: "do it, step by step" },
  ];
  return section("Run it", [{ kind: "commands", commands }]);
}

function referenceIntroduction({ summary, effect, aliases }: ModuleReference): string {
  return [summary, effect, ...(aliases.length > 0 ? [`Also spelt ${aliases.join(", ")}.`] : [])].join(" ");
}

/** Paragraphs, lists, tables and code, so that notes fit a terminal of any width. */
function notesBlocks(markdown: string): Block[] {
  const parts = markdown.trim().match(/^```.*?^```$|\S.*?(?=\n\s*\n|(?!.))/gms) ?? [];
  return parts.flatMap((part, index): Block[] => {
    const lines = part.split("\n");
    const gap = index > 0 ? [item("")] : [];
    if (part.startsWith("```")) return [...gap, ...codeBlocks(lines.slice(1, -1).join("\n"))];
    if (!part.startsWith("|")) return [...gap, item(part.replace(/\n(?![-*] |\d+\. )\s*/g, " "))];
    const [columns = [], , ...rows] = lines.map((line) =>
      line
        .split(/(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
    return [...gap, { kind: "table", table: { columns, rows } }];
  });
}

export function explainProcedure(procedure: Procedure, typed: string): Block[] {
  return [
    { kind: "heading", text: procedure.title ?? procedure.name, note: procedure.file },
    ...procedureBlocks(procedure),
    ...section("Notes", notesBlocks(procedure.notes ?? "")),
    ...nextCommands(typed),
  ];
}

export function explainModule(reference: ModuleReference): Block[] {
  return [
    { kind: "heading", text: reference.name },
    item(referenceIntroduction(reference)),
    ...section("Example", codeBlocks(reference.example.trimEnd())),
    ...section("Arguments", parameterTable(reference.arguments)),
    ...section("Notes", notesBlocks(reference.notes ?? "")),
  ];
}

export function procedurePage(procedure: Procedure): string {
  const { name, title = name, notes } = procedure;
  const page = toMarkdown(`${name}: ${title}`, [...procedureBlocks(procedure), ...nextCommands(name)]);
  return notes ? `${page}\n## Notes\n\n${notes.trim()}\n` : page;
}

function moduleSection(reference: ModuleReference): string {
  const { name, example, notes } = reference;
  const table = toMarkdown(name, parameterTable(reference.arguments)).replace(/^.*\n/, "").trim();
  const parts = [
    `## ${name}`,
    referenceIntroduction(reference),
    `\`\`\`yaml\n${example.trim()}\n\`\`\``,
    table,
    notes,
  ];
  return parts.filter(Boolean).join("\n\n");
}

export function modulesPage(references: ModuleReference[]): string {
  const sorted = sortedBy(references, ({ name }) => name);
  const parts = [
    "# Modules",
    "`runbook explain MODULE` prints any section of this page. Imports, includes and `meta` are part of [the language](playbooks.md).",
    sorted.map(({ name }) => `[${name}](#${name})`).join(", "),
    ...sorted.map(moduleSection),
  ];
  return `${parts.join("\n\n")}\n`;
}
