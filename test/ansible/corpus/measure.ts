// measure.ts FOLDER [--each]: how many public playbooks and roles load, with no Ansible and with it. FOLDER has each
// repository of repositories.json checked out at its commit, as OWNER+NAME.
// --each also lists every refusal with its place.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { define as builtIn } from "../../../build/options.js";
import type { Problem } from "../../../src/base/errors/problem.ts";
import { define } from "../../../src/cli/commands/lint.ts";
import { ansibleFromCache } from "./ansible.ts";
import { missingParts } from "./self-contained.ts";

interface Repository {
  repository: string;
  commit: string;
  playbooks: string[];
  roles: string[];
  roles_path?: string[];
}

interface Entry {
  name: string;
  missing: string[];
  errors: Problem[];
}

/** The errors of the `lint` command itself. It is given an inventory, so that it runs no script of a repository's. */
async function errorsOf(playbook: string): Promise<Problem[]> {
  const command = new Command();
  define(command);
  const { write } = process.stdout;
  let output = "";
  process.stdout.write = (text) => {
    output += text;
    return true;
  };
  try {
    await command.parseAsync(["--json", "-i", "localhost,", playbook], { from: "user" });
  } catch (error) {
    return [{ message: `lint ended with ${error}` }];
  } finally {
    process.stdout.write = write;
    process.exitCode = 0;
  }
  const lines = output.split("\n").filter(Boolean);
  return lines.map((line): Problem => JSON.parse(line)).filter(({ message, warning }) => message && !warning);
}

/** Where its users would start Ansible: in the nearest folder above the path that has an ansible.cfg. */
function startingFolder(root: string, path: string): string {
  return path === root || existsSync(join(path, "ansible.cfg")) ? path : startingFolder(root, dirname(path));
}

async function entriesOf(one: Repository, folder: string, scratch: string): Promise<Entry[]> {
  const root = join(folder, one.repository.replace("/", "+"));
  if (!existsSync(root)) throw new Error(`check ${one.repository} out at ${one.commit}, as ${root}`);
  const rolesPath = (one.roles_path ?? []).map((path) => join(root, path));
  process.env.ANSIBLE_ROLES_PATH = rolesPath.join(":");
  const entries: Entry[] = [];
  for (const path of [...one.playbooks, ...one.roles]) {
    process.chdir(startingFolder(root, resolve(root, path)));
    const isRole = one.roles.includes(path);
    const playbook = isRole ? join(scratch, "role.yml") : join(root, path);
    if (isRole) writeFileSync(playbook, JSON.stringify([{ hosts: "all", roles: [join(root, path)] }]));
    const missing = missingParts(playbook, rolesPath);
    entries.push({ name: `${one.repository} ${path}`, missing, errors: await errorsOf(playbook) });
  }
  return entries;
}

/** A message without what is particular to one place. */
function kindOf({ message }: Problem): string {
  return message
    .replace(/^(there is no (?:file|role)) .*/s, "$1 ...")
    .replace(/^"\w+" is undefined/, "a variable is undefined at load")
    .replace(/ in \{[{%].*| \(line \d+ of the template\)/s, "")
    .replace(/(?<![\w.])\/[\w./+-]+/g, "PATH")
    .replace(/"(?:ansible\.\w+|community\.\w+)\.(\w+)"/, '"$1"')
    .replace(/\s+/g, " ")
    .slice(0, 130);
}

function report(entries: Entry[]): string[] {
  const counted = entries.filter(({ missing }) => missing.length === 0);
  const share = (some: Entry[]) => {
    const loading = some.filter(({ errors }) => errors.length === 0).length;
    return `${loading} of ${some.length} load (${Math.round((100 * loading) / some.length)}%)`;
  };
  const kinds = new Map<string, { stops: number; alone: number }>();
  for (const { errors } of counted) {
    const own = new Set(errors.map(kindOf));
    for (const kind of own) {
      const { stops = 0, alone = 0 } = kinds.get(kind) ?? {};
      kinds.set(kind, { stops: stops + 1, alone: alone + Number(own.size === 1) });
    }
  }
  return [
    `Self-contained: ${share(counted)}`,
    `All: ${share(entries)}`,
    "",
    "Refusals of the self-contained: how many each kind stops, and how many nothing else stops",
    ...[...kinds]
      .sort(([a, x], [b, y]) => y.stops - x.stops || a.localeCompare(b))
      .map(([kind, { stops, alone }]) => `${`${stops}`.padStart(4)} ${`${alone}`.padStart(4)}  ${kind}`),
    "",
    "Not self-contained",
    ...entries.flatMap(({ name, missing }) => (missing.length > 0 ? `  ${name}: ${missing.join(", ")}` : [])),
  ];
}

function details({ name, errors }: Entry, folder: string): string[] {
  const lines = errors.map(({ message, place }) => {
    const where = place ? `${place.file.replace(`${folder}/`, "")}:${place.line ?? ""}: ` : "";
    return `  ${where}${message.replace(/\s+/g, " ")}`;
  });
  return ["", `${name}: ${errors.length === 0 ? "loads" : "refused"}`, ...lines];
}

// What the bundler would fill in.
for (const [name, code] of Object.entries<string>(builtIn)) globalThis[name] = JSON.parse(code);

const [given, each] = process.argv.slice(2);
if (!given) throw new Error("give the folder of the checkouts");
const folder = resolve(given);
const repositories: Repository[] = JSON.parse(
  readFileSync(new URL("repositories.json", import.meta.url), "utf8"),
);
const scratch = mkdtempSync(join(tmpdir(), "corpus-"));
try {
  const ways = {
    "With no Ansible": "none",
    "With Ansible and its collections": await ansibleFromCache(scratch),
  };
  for (const [title, program] of Object.entries(ways)) {
    process.env.RUNBOOK_ANSIBLE = program;
    const entries: Entry[] = [];
    for (const repository of repositories) entries.push(...(await entriesOf(repository, folder, scratch)));
    const more = each === "--each" ? entries.flatMap((entry) => details(entry, folder)) : [];
    console.log([`# ${title}`, "", ...report(entries), ...more, ""].join("\n"));
  }
} finally {
  rmSync(scratch, { recursive: true });
}
