import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../base/errors/problem.ts";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { endOf } from "../../base/text/cut.ts";
import { type Data, Float, toValue, type Value } from "../../base/values/value.ts";
import { dumpJson } from "../../template/index.ts";
import type { PluginFinder } from "./finder.ts";
import { localeForAnsible, makePrivateFolder, PLUGIN_KINDS, type PluginKind } from "./installation.ts";
import { textOf } from "./plugin-files.ts";
import answerPlugin from "./plugins/answer.py?raw";
import connectionPlugin from "./plugins/connection.py?raw";
import foldersPlugin from "./plugins/folders.py?raw";

/** A template that is meant for Ansible. Every other text reaches it as data. */
export const expression = (source: string) => new Map([[EXPRESSION, source]]);
const EXPRESSION = "\0expression";

/** One task for Ansible, whose result it gives back. */
export interface Job {
  finder: PluginFinder;
  /** Where its files are looked for. */
  folders: readonly string[];
  host: string;
  hostVariables: Data;
  variables: Data;
  /** With its keywords. It runs on the host, unless `connection` is local. */
  task: Record<string, Data>;
  environment?: Record<string, string>;
}

/** The site's settings that still hold. None of them can choose a host, add a plugin or see a result. */
const KEPT_DEFAULTS =
  /^(interpreter_python\w*|remote_tmp|system_tmpdirs|ansible_managed|jinja2_extensions)\s*[=:]/;
const KEPT_VARIABLES = /^ANSIBLE_(PYTHON_INTERPRETER\w*|HOME|COLLECTIONS_SCAN_SYS_PATH)$/;
const CORE_SECTIONS =
  /^\[(DEFAULT|defaults|privilege_escalation|\w*connection|inventory\w*|tags|diff|colors|galaxy.*|selinux|callback\w*|vars_\w+)\]/;

/** The folder is removed even if `runbook` is killed. Only the answer reaches standard output. */
const WRAPPER = `trap 'rm -rf -- "$2"' EXIT; trap exit TERM PIPE
RUNBOOK_GROUP=$$ "$1" -i "$2/inventory.yml" "$2/task.yml" </dev/null >&2; cat -- "$2/answer" 2>/dev/null`;

/** In flow style, which is JSON but for the tag that keeps Ansible from rendering a text. */
function yamlOf(value: Value): string {
  if (typeof value === "string") {
    const escaped = JSON.stringify(value).replace(
      /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    return /\{[{%#]|^#jinja2:/.test(value) ? `!unsafe ${escaped}` : escaped;
  }
  if (Array.isArray(value)) return `[${value.map(yamlOf).join(", ")}]`;
  if (value instanceof Float) return `!!float ${dumpJson(value, { ascii: true })}`;
  if (!(value instanceof Map)) return dumpJson(value, { ascii: true });
  if (value.has(EXPRESSION)) return JSON.stringify(`{{ ${value.get(EXPRESSION)} }}`);
  return `{${[...value].map(([key, item]) => `? ${yamlOf(key)} : ${yamlOf(item)}`).join(", ")}}`;
}

function configuration({ finder }: Job, folder: string): string {
  const sections = textOf(finder.ansible.configFile ?? "").split(/^(?=\[)/m);
  const defaults = sections
    .filter((text) => text.startsWith("[defaults]"))
    .flatMap((text) => text.split(/\r?\n/));
  const paths = (Object.keys(PLUGIN_KINDS) as PluginKind[]).map((kind) => {
    const key = kind === "collections" ? "collections_path" : PLUGIN_KINDS[kind].folder;
    return `${key} = ${[...finder.folders(kind), `${folder}/none`].join(":")}`;
  });
  return [
    "[defaults]",
    ...defaults.filter((line) => KEPT_DEFAULTS.test(line)),
    ...paths,
    ...["callback", "vars", "connection", "strategy"].map(
      (kind) => `${kind}_plugins = ${folder}/${kind}_plugins`,
    ),
    `local_tmp = ${folder}/tmp`,
    "vars_plugins_enabled = runbook_folders",
    // A module would write its arguments to the host's log.
    "no_target_syslog = true",
    "nocolor = true",
    "nocows = true",
    "deprecation_warnings = false",
    "[inventory]",
    "unparsed_is_failed = true",
    // These hold the options of lookups and other plugins.
    ...sections.filter((text) => text.startsWith("[") && !CORE_SECTIONS.test(text)),
  ].join("\n");
}

/** A private folder with all that `ansible-playbook` needs for one job, and nothing else of the site's. */
export class Workspace {
  readonly folder: string;
  readonly command: [string, string[]];
  readonly environment: NodeJS.ProcessEnv;

  constructor(job: Job) {
    const { ansible } = job.finder;
    const tasks = [
      { ...job.task, register: "runbook_result", ignore_errors: true, ignore_unreachable: true },
      { runbook_answer: { value: expression("runbook_result") }, vars: { ansible_connection: "local" } },
    ];
    const inventory = yamlOf(toValue({ all: { hosts: { [job.host]: job.hostVariables } } }));
    const play = yamlOf(toValue([{ hosts: "all", gather_facts: false, vars: job.variables, tasks }]));
    this.folder = makePrivateFolder();
    this.write({
      "ansible.cfg": configuration(job, this.folder),
      // Ansible would try a file that starts as JSON does as JSON.
      "inventory.yml": `---\n${inventory}`,
      "task.yml": `---\n${play}`,
      "action_plugins/runbook_answer.py": answerPlugin,
      "connection_plugins/runbook.py": connectionPlugin,
      "vars_plugins/runbook_folders.py": foldersPlugin,
    });
    this.command = ["/bin/sh", ["-c", WRAPPER, "sh", ansible.program, this.folder]];
    const isKept = (name: string) => !ansible.overrides.includes(name) || KEPT_VARIABLES.test(name);
    this.environment = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name))),
      ...localeForAnsible(),
      ...job.environment,
      ANSIBLE_CONFIG: join(this.folder, "ansible.cfg"),
      RUNBOOK_TASK_FOLDER: this.folder,
      RUNBOOK_SEARCH_PATH: JSON.stringify(job.folders),
    };
  }

  /** Once Ansible has read the arguments, they need be in no file. */
  forgetArguments(): void {
    rmSync(join(this.folder, "task.yml"), { force: true });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private write(files: Record<string, string>): void {
    try {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(this.folder, name)), { recursive: true });
        writeFileSync(join(this.folder, name), text, { mode: 0o600 });
      }
    } catch (error) {
      this.remove();
      throw new TaskFailure(`cannot write the task for Ansible: ${messageOf(error)}`);
    }
  }
}

/** Why Ansible gave no answer. The lines that quote the task are left out, since they hold its arguments. */
export function whyNoAnswer(said: string): string {
  const lines = said.split("\n").filter((line) => line.trim() !== "" && !line.includes('? "'));
  const cause = lines.find((line) => /^(\[ERROR\]|ERROR)/.test(line)) ?? lines.at(-1) ?? "it said nothing";
  return `Ansible gave no result: ${endOf(cause, 600)}`;
}
