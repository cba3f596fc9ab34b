import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { listingOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import type { Action, Package } from "../change.ts";
import { isSameBuild } from "../state.ts";
import common from "./common.sh?raw";
import source from "./dnf.sh?raw";
import type { Manager, Step } from "./manager.ts";
import rpm from "./rpm.sh?raw";
import { FAILED_SCRIPTLET, rpmPackages, toErase, withoutZeroEpoch } from "./rpm.ts";

const functions = library(common, rpm, source);

const HEADINGS: Record<string, Action> = {
  Installing: "install",
  Upgrading: "upgrade",
  Downgrading: "downgrade",
  Reinstalling: "reinstall",
  Removing: "remove",
};

/** A row of the table goes on in the next line if a name is long. */
const ROW = /^ (\S+)\s+(\S+)\s+(\S+)\s+\S+\s+[\d.]+ |^ +replacing\s+(\S+)\.(\S+)\s+(\S+)/gm;

export const nevra = ({ name, version, arch }: Package) => `${name}-${version}.${arch}`;

function stepOf(action: Action, name = "", arch = "", version = ""): Step {
  const listed = { name, arch, version: withoutZeroEpoch(version) };
  if (action === "remove") return { name, action, replaces: (one) => isSameBuild(one, listed) };
  const isReplaced = (one: Package) => one.arch === arch || [one.arch, arch].includes("noarch");
  const takesOnlyItsPlace = action === "install" || action === "reinstall";
  return {
    name,
    action,
    adds: listed,
    replaces: takesOnlyItsPlace ? (one) => isSameBuild(one, listed) : isReplaced,
  };
}

function stepsIn(table: string, summary: string): Step[] {
  const rows = [...table.matchAll(/^(\w+).*:\n((?: .*\n)*)/gm)].flatMap(([, heading = "", body = ""]) => {
    if (heading === "Skipping") return [];
    const action = HEADINGS[heading];
    if (!action) throw new TaskFailure(`dnf's simulation has a part that is not understood: ${heading}`);
    return [...body.matchAll(ROW)].map((row) => ({ action, row }));
  });
  const counts = summary.matchAll(/^(?:Install|Upgrade|Downgrade|Reinstall|Remove) +(\d+) Package/gm);
  const total = [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
  // dnf 4 does not count what it reinstalls.
  const counted = rows.filter(({ action, row }) => row[1] && action !== "reinstall").length;
  if (counted !== total)
    throw new TaskFailure(`dnf's simulation counts ${total} packages, and ${counted} could be read`);
  return rows.map(({ action, row }) =>
    row[1] ? stepOf(action, ...row.slice(1, 4)) : stepOf("remove", ...row.slice(4)),
  );
}

export const dnf: Manager = {
  functions,
  installed: rpmPackages,

  async automatic(host) {
    const query = sh`run_dnf -q --disablerepo='*' repoquery --installed --qf '%{name}.%{arch} %{reason}'`;
    const reasons = await listingOf(host, sh`${functions}use_copy bare; ${query}`, "read dnf's marks");
    const automatic = new Set(
      [...reasons.matchAll(/^(\S+) (?:weak-)?dependency$/gm)].map(([, name]) => name),
    );
    return ({ name, arch }) => automatic.has(`${name}.${arch}`);
  },
  command({ options, verbs }, simulates) {
    // The simulation that comes just before the transaction has refreshed what was due.
    const mode = simulates
      ? ["--assumeno"]
      : ["-y", "--setopt=*.metadata_expire=-1", "--setopt=exit_on_lock=True"];
    const run = sh`run_dnf ${mode} ${options}`;
    if (verbs.length === 1) return sh`${run} ${verbs}`;
    return sh`printf '%s\\n' ${verbs.map((words) => sh`${words}`.text)} run | ${run} shell /dev/stdin`;
  },
  steps({ code, stdout, stderr }) {
    const [table = "", summary] = stdout.toString().split(/^Transaction Summary\n/m);
    // A simulation ends as a refusal does, and dnf's shell exits with 0 after any error.
    if (/^Error: (?!Failed to download metadata|Operation aborted)/m.test(stderr.toString()))
      return undefined;
    if (summary !== undefined) return stepsIn(table.slice(table.indexOf("\n====")), summary);
    return code === 0 ? [] : undefined;
  },
  offers(text) {
    const builds = new Set(text.split("\n").map((line) => line.replace(" 0:", " ")));
    return ({ name, arch, version }) => builds.has(`${name} ${arch} ${version}`);
  },

  refresh: (options) => sh`run_dnf -q ${options} --refresh makecache`,
  async restore(_, restoration, options) {
    const { install, wanted } = restoration;
    const lists = { install, remove: toErase(restoration) };
    const verbs = Object.entries(lists).flatMap(([verb, all]) =>
      all.length > 0 ? [[verb, ...all.map(nevra)]] : [],
    );
    const flags = ["install_weak_deps", "clean_requirements_on_remove", "obsoletes"].map(
      (one) => `--setopt=${one}=False`,
    );
    const marks = { remove: wanted.filter(({ auto }) => auto), install: wanted.filter(({ auto }) => !auto) };
    return {
      transaction: verbs.length > 0 ? { options: [...options, ...flags], verbs, lockTimeout: 30 } : undefined,
      afterwards: Object.entries(marks).flatMap(([mark, all]) =>
        all.length > 0 ? sh`run_dnf -q --disablerepo='*' mark ${mark} ${all.map(nevra)}` : [],
      ),
    };
  },
  failedScript: FAILED_SCRIPTLET,

  scriptLog: {
    path: "/var/log/dnf.rpm.log",
    installs: (line, name) =>
      / SUBDEBUG (?:Installed|Reinstall|Upgrade|Downgrade): (\S+)-[^-]+-[^-]+$/.exec(line)?.[1] === name,
    followsOutput: false,
  },
};
