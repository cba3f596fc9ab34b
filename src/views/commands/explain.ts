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

const ONLY_A_PLAN_TELLS = "Any change that the dry run marks as having no undo, such as deleting a pod";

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
    ...section("What a rollback cannot undo", [
      ...irreversible.map((step) => item(step)),
      ...(plays.length > 0 ? [item(ONLY_A_PLAN_TELLS)] : []),
    ]),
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

/** Headings, paragraphs, lists, tables and code, so that notes fit a terminal of any width. */
function notesBlocks(markdown: string): Block[] {
  const parts = markdown.trim().match(/^```.*?^```$|\S.*?(?=\n\s*\n|(?!.))/gms) ?? [];
  return parts.flatMap((part, index): Block[] => {
    const lines = part.split("\n");
    const heading = /^#+ (.*)$/.exec(part)?.[1];
    if (heading) return [{ kind: "heading", text: heading }];
    const gap = index > 0 && !parts[index - 1]?.startsWith("#") ? [item("")] : [];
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

/** A playbook's page, in the order that an outage needs. Its steps are left to `runbook explain`. */
export function procedurePage(procedure: Procedure): string {
  const { name, title = name, description, outcome, symptoms, alerts, causedBy, inputs, notes } = procedure;
  const markdown = (blocks: Block[]) => toMarkdown(name, blocks).replace(/^.*\n/, "").trim();
  const about = [description, outcome && OUTCOMES[outcome]].filter(Boolean).join(" ");
  const causes = causedBy.map((cause) => `[\`${cause}\`](${cause}.md)`);
  const signs = [
    markdown(codeBlocks(symptoms.join("\n"))),
    alerts.length > 0 && `These alerts may fire: ${alerts.map((alert) => `\`${alert}\``).join(", ")}.`,
    causes.length > 0 && `Another fault can cause this one: see ${causes.join(", ")}.`,
  ].filter(Boolean);
  const parts = [
    `# ${name}: ${title}`,
    about,
    ...(signs.length > 0 ? ["## Symptoms", ...signs] : []),
    markdown(nextCommands(name)),
    notes?.trim(),
    ...(inputs.length > 0
      ? ["## Inputs", "Set an input with `-e NAME=VALUE`.", markdown(parameterTable(inputs))]
      : []),
    `\`runbook explain ${name}\` prints every step with its commands. The playbook has been tested only in \
[a lab](../development/playbook-labs.md), and not on a production site.`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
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
