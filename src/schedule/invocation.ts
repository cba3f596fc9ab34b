import { parseArgs } from "node:util";

const COMMANDS = ["apply", "expire", "respond"] as const;

/** What a schedule's files really start. They may have been edited since its record was written. */
export interface Invocation {
  /** The executable, and for an npm install its script. */
  program: string[];
  command: (typeof COMMANDS)[number];
  /** The playbook, or the only run that `expire` looks at. */
  argument?: string;
  stateFolder?: string;
  inventory: string[];
  extraVars: string[];
  /** The files and scripts that give its Vault passwords. */
  vaultFiles: string[];
  /** The playbooks, URLs and files of `--allow`, `--notify` and the flags for Alertmanager. */
  others: string[];
  user?: string;
  privateKey?: string;
  become: boolean;
  local: boolean;
  /** False if it is a dry run, would have to ask, or makes a fix permanent. */
  acts: boolean;
}

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;

const OTHERS = ["allow", "notify", "alertmanager", "alertmanager-token-file", "alertmanager-ca"];

/** Every flag that takes a value is here, so that the value is not taken for an argument. */
const OPTIONS = {
  inventory: { ...text, short: "i", multiple: true },
  "extra-vars": { ...text, short: "e", multiple: true },
  user: { ...text, short: "u" },
  limit: { ...text, short: "l" },
  tags: { ...text, short: "t" },
  forks: { ...text, short: "f" },
  timeout: { ...text, short: "T" },
  "vault-id": { ...text, multiple: true },
  "vault-password-file": { ...text, multiple: true },
  ...Object.fromEntries(OTHERS.map((name) => [name, { ...text, multiple: true }])),
  "alertmanager-timeout": text,
  "private-key": text,
  "skip-tags": text,
  "on-failure": text,
  "max-repeats": text,
  "metrics-file": text,
  transport: text,
  deadline: text,
  schedule: text,
  reason: text,
  assume: text,
  keep: text,
  become: { ...flag, short: "b" },
  yes: { ...flag, short: "y" },
  "dry-run": { ...flag, short: "n" },
  check: { ...flag, short: "C" },
  rehearse: flag,
  local: flag,
} as const;

const texts = (value: unknown) => [value].flat().filter((one) => typeof one === "string");

/** Undefined if the words start none of the commands that a schedule runs. */
export function invocationOf(argv: string[], stateFolder?: string): Invocation | undefined {
  const [command] = argv.slice(1).flatMap((word) => COMMANDS.filter((name) => name === word));
  if (!command) return undefined;
  const start = argv.indexOf(command, 1);
  const { values, positionals } = parseArgs({ args: argv.slice(start + 1), options: OPTIONS, strict: false });
  return {
    program: argv.slice(0, start),
    command,
    argument: positionals[0],
    stateFolder,
    inventory: texts(values.inventory),
    extraVars: texts(values["extra-vars"]),
    vaultFiles: [
      ...texts(values["vault-id"]).map((id) => id.replace(/^[^@]*@/, "")),
      ...texts(values["vault-password-file"]),
    ],
    others: Object.entries(values).flatMap(([name, value]) => (OTHERS.includes(name) ? texts(value) : [])),
    user: texts(values.user)[0],
    privateKey: texts(values["private-key"])[0],
    become: values.become === true,
    local: values.local === true,
    acts: values.yes === true && !(values["dry-run"] || values.check || values.rehearse || values.keep),
  };
}

/** The files that it cannot start without, besides its executable. */
export function filesRead({
  program,
  argument,
  inventory,
  extraVars,
  vaultFiles,
  others,
}: Invocation): string[] {
  const variableFiles = extraVars.flatMap((value) => (value.startsWith("@") ? value.slice(1) : []));
  return [
    ...program.slice(1),
    argument ?? "",
    ...inventory,
    ...variableFiles,
    ...vaultFiles,
    ...others.map((word) => word.replace(/^@/, "")),
  ].filter((word) => word.startsWith("/"));
}
