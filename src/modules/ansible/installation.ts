import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { AnsibleConfig, findAnsibleConfig } from "../../base/ansible-config.ts";
import { Refusal } from "../../base/errors/problem.ts";
import { endOf } from "../../base/text/cut.ts";
import { toBool } from "../../template/index.ts";
import { textOf } from "./plugin-files.ts";

/** The kinds of plugin, each with its folder beside a playbook and its names in Ansible's configuration. */
export const PLUGIN_KINDS = {
  modules: { folder: "library", setting: "ANSIBLE_LIBRARY defaults.library" },
  action: { folder: "action_plugins", setting: "ANSIBLE_ACTION_PLUGINS defaults.action_plugins" },
  module_utils: { folder: "module_utils", setting: "ANSIBLE_MODULE_UTILS defaults.module_utils" },
  filter: { folder: "filter_plugins", setting: "ANSIBLE_FILTER_PLUGINS defaults.filter_plugins" },
  test: { folder: "test_plugins", setting: "ANSIBLE_TEST_PLUGINS defaults.test_plugins" },
  lookup: { folder: "lookup_plugins", setting: "ANSIBLE_LOOKUP_PLUGINS defaults.lookup_plugins" },
  collections: {
    folder: "collections",
    setting:
      "ANSIBLE_COLLECTIONS_PATHS ANSIBLE_COLLECTIONS_PATH defaults.collections_paths defaults.collections_path",
  },
};

export type PluginKind = keyof typeof PLUGIN_KINDS;

/** The site's Ansible, on this machine. */
export interface Installation {
  program: string;
  /** The folder of the Python package `ansible`. */
  core: string;
  configFile?: string;
  /** The folders that its configuration names for a kind of plugin. */
  folders(kind: PluginKind): string[];
  /** The folders of its Python, which may hold collections too. */
  pythonPath: string[];
  /** The environment variables that can change one of its settings. */
  overrides: string[];
}

const SECONDS = 60;

/** Only its owner can enter it. It is in memory if that can be had, since it may hold secrets. */
export function makePrivateFolder(): string {
  for (const parent of [process.env.XDG_RUNTIME_DIR, "/dev/shm"]) {
    try {
      if (parent) return mkdtempSync(join(parent, "runbook-ansible-"));
    } catch {
      // The next may do.
    }
  }
  return mkdtempSync(join(tmpdir(), "runbook-ansible-"));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function findProgram(): string | undefined {
  const { RUNBOOK_ANSIBLE: chosen, PATH = "" } = process.env;
  if (chosen === "none") return undefined;
  if (chosen) return resolve(chosen);
  const folders = PATH.split(":").filter((folder) => folder.startsWith("/"));
  return folders.map((folder) => join(folder, "ansible-playbook")).find(isExecutable);
}

/** Ansible answers without the site's configuration, so nothing that it names can run. */
function ask(program: string, ...args: string[]): string {
  const folder = makePrivateFolder();
  writeFileSync(join(folder, "ansible.cfg"), "");
  const env = {
    ANSIBLE_CONFIG: folder,
    ANSIBLE_LOCAL_TEMP: folder,
    ANSIBLE_LOG_PATH: "/dev/null",
    ANSIBLE_FORCE_COLOR: "0",
  };
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    env: { ...process.env, ...localeForAnsible(), ...env },
    encoding: "utf8",
    timeout: SECONDS * 1000,
    killSignal: "SIGKILL",
  });
  rmSync(folder, { recursive: true, force: true });
  if (status === 0) return stdout;
  throw new Refusal({
    message: `${program} ${args[0]} failed: ${error?.message ?? endOf(stderr.trim(), 300)}`,
  });
}

/** Ansible refuses to start without UTF-8, as under cron. */
export function localeForAnsible(): Record<string, string> {
  const { LC_ALL, LC_CTYPE, LANG } = process.env;
  return /utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || "") ? {} : { LC_ALL: "C.UTF-8" };
}

function describe(program: string, file: string | undefined): Installation {
  const version = ask(program, "--version");
  const line = (name: string) => new RegExp(`^ *${name} = (.*)$`, "m").exec(version)?.[1];
  const core = line("ansible python module location");
  if (!core) throw new Refusal({ message: `${program} --version does not say where Ansible is installed` });
  const python = /\((\/[^()]*)\)$/.exec(line("python version") ?? "")?.[1];
  const config = new AnsibleConfig(file);
  const roots = [
    config.paths("ANSIBLE_HOME defaults.home")?.[0] ?? join(homedir(), ".ansible"),
    "/usr/share/ansible",
  ];
  const scan =
    config.setting("ANSIBLE_COLLECTIONS_SCAN_SYS_PATH defaults.collections_scan_sys_path")?.text ?? "true";
  const pythonPath = python
    ? ask(python, "-c", "import sys; print(*sys.path[1:], sep=chr(10))").split("\n")
    : [];
  return {
    program,
    core,
    configFile: config.file,
    folders: (kind) =>
      config.paths(PLUGIN_KINDS[kind].setting) ??
      roots.map((root) => join(root, kind === "collections" ? "" : "plugins", kind)),
    pythonPath: toBool(scan) ? [...pythonPath.filter(Boolean), dirname(core)] : [],
    overrides: textOf(join(core, "config/base.yml")).match(/(?<=name: )_?ANSIBLE_\w+/g) ?? [],
  };
}

const known = new Map<string, Installation | Refusal>();

/** Undefined if this machine has no Ansible. A `Refusal` says why the one that it has does not start. */
export function findAnsible(runsConfig?: string): Installation | Refusal | undefined {
  const program = findProgram();
  if (!program) return undefined;
  const settings = Object.entries(process.env).filter(([name]) => name.startsWith("ANSIBLE_"));
  // A resume may start in another folder, or on a machine that lacks the run's file.
  const file = runsConfig !== undefined && existsSync(runsConfig) ? runsConfig : findAnsibleConfig().file;
  const key = JSON.stringify([program, process.cwd(), settings, file]);
  try {
    if (!known.has(key)) known.set(key, describe(program, file));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    known.set(key, error);
  }
  return known.get(key);
}
