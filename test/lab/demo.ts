import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { styleText } from "node:util";
import { Command } from "commander";
import type { Incident, Reproduction } from "./incident.ts";
import type { LabHost } from "./lab.ts";
import { machineHas, NEEDS, needLab } from "./machine/needs.ts";
import { LabError, quote } from "./machine/process.ts";
import { onPty } from "./terminal.ts";

interface Flags {
  shell?: boolean;
  full?: boolean;
  standIn?: boolean;
}

const folder = join(import.meta.dirname, "incidents");
const names = readdirSync(folder).flatMap((file) => /^([^.]+)\.ts$/.exec(file)?.[1] ?? []);
const { stdin, stdout, stderr, env } = process;

const heading = (text: string) =>
  console.log(`\n${stdout.isTTY && !env.NO_COLOR ? styleText("bold", text) : text}`);
const typed = (words: string[]) =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(" ");

/** Runs a program on a host as if it ran here: on a terminal of this one's size, if this is one. */
async function attach(host: LabHost, argv: string[], { keyboard = false } = {}): Promise<number> {
  const variables = { TERM: "xterm-256color", ...(env.NO_COLOR && { NO_COLOR: env.NO_COLOR }) };
  const size = { columns: stdout.columns || undefined, rows: stdout.rows || undefined };
  const child = host.spawn(stdout.isTTY ? onPty(argv, size) : argv, { env: variables });
  child.stdout.pipe(stdout);
  child.stderr.pipe(stderr);
  child.stdin.on("error", () => {});
  const raw = keyboard && stdin.isTTY && stdout.isTTY;
  if (raw) stdin.setRawMode(true);
  if (keyboard) stdin.pipe(child.stdin);
  else if (!stdout.isTTY) child.stdin.end();
  const [code] = await once(child, "close");
  if (raw) stdin.setRawMode(false);
  if (keyboard) stdin.destroy();
  return code ?? 1;
}

async function play(reproduction: Reproduction, { shell }: Flags): Promise<void> {
  const { lab, operator = lab.operator, symptom, fix } = reproduction;
  const show = async (command: string, expected: "works" | "fails") => {
    console.log(`${operator.name}# ${command}`);
    const code = await attach(operator, ["bash", "-lc", command]);
    if ((code === 0) !== (expected === "works")) {
      throw new LabError(
        `The demo went wrong: \`${command}\` ${code === 0 ? "still works" : `exited ${code}`}.`,
      );
    }
  };

  console.log(`Hosts: ${lab.hosts.map(({ name }) => name).join(", ")}\n${reproduction.programs}`);
  heading("2. The site is healthy");
  await show(symptom, "works");
  heading("3. Causing the incident");
  console.log(await reproduction.cause());
  await show(symptom, "fails");

  const runbook = typed(["runbook", ...fix]);
  if (shell) {
    heading("4. Your turn");
    const suggestions = [
      symptom,
      `${runbook} --dry-run`,
      runbook,
      "runbook runs",
      `ssh ${lab.hosts[0]?.name}`,
    ];
    console.log(`Try:\n${suggestions.map((line) => `  ${line}\n`).join("")}\`exit\` removes the lab.\n`);
    await attach(operator, ["bash", "-l"], { keyboard: true });
    return;
  }
  heading("4. Running the playbook");
  await show(`${runbook} --yes`, "works");
  heading("5. The site works again");
  await show(symptom, "works");
  console.log("\nAdd `--shell` to answer the prompts yourself: npm run demo -- --shell");
}

async function demo(name: string, flags: Flags): Promise<void> {
  if (!names.includes(name))
    throw new LabError(`There is no incident "${name}". There are: ${names.join(", ")}.`);
  needLab();
  const standIn = flags.standIn || !machineHas("micromamba");
  if (standIn && !flags.standIn) {
    const { what, advice } = NEEDS.micromamba;
    console.log(`This machine lacks ${what}.\n${advice}\nThe demo uses stand-ins where it has them.`);
  }
  const incident: Incident = (await import(join(folder, `${name}.ts`))).default;
  heading("1. Booting the lab");
  const reproduction = await incident({ full: flags.full ?? false, standIn, shell: flags.shell });
  try {
    await play(reproduction, flags);
  } finally {
    await reproduction.lab.stop();
  }
}

await new Command("npm run demo --")
  .description("Boots a lab, causes an incident and fixes it with runbook")
  .argument("[incident]", names.join(", "), "haproxy-exhaustion")
  .option("--shell", "stop at the broken site's prompt")
  .option("--full", "use a real site's size: 3 x 250 connections, and about 16 GiB of memory")
  .option("--stand-in", "fetch nothing from conda-forge, and use stand-ins for Kubernetes")
  .action(demo)
  .parseAsync()
  .catch((error) => {
    if (!(error instanceof LabError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  });
