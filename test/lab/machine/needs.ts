import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import { LabError } from "./process.ts";

export type Need =
  | "linux"
  | "root"
  | "apt"
  | "namespaces"
  | "cgroups"
  | "userfaultfd"
  | "debian"
  | "micromamba"
  | "curl"
  | "dpkg";

interface Description {
  /** Completes "This needs ...". */
  what: string;
  /** How to get it. */
  advice: string;
  /** The need without which this one cannot be looked for. */
  after?: Need;
  isMet(): boolean;
}

// `sudo env "PATH=$PATH"` keeps a user's PATH, which on Debian lacks the folder of chroot and pivot_root.
if (!process.env.PATH?.split(":").includes("/usr/sbin")) process.env.PATH += ":/usr/sbin";

const hasProgram = (name: string): boolean =>
  (process.env.PATH ?? "").split(":").some((folder) => existsSync(join(folder, name)));

const SYSTEM_PROGRAMS = ["apt-get", "dpkg-deb", "unshare", "nsenter", "flock", "chroot", "pivot_root"];

/** One field of /etc/os-release, such as `ID`. */
export const osRelease = (field: string): string | undefined =>
  new RegExp(`^${field}="?([\\w.-]+)`, "m").exec(readFileSync("/etc/os-release", "utf8"))?.[1];

function canMakeNamespaces(): boolean {
  const kinds = ["--mount", "--net", "--pid", "--uts", "--ipc", "--cgroup", "--fork"];
  const { status, error, signal } = spawnSync("unshare", [...kinds, "mount", "-t", "proc", "proc", "/proc"]);
  if (status === null) throw new LabError(`Could not run unshare: ${error?.message ?? signal}`);
  return status === 0;
}

/** Whether keeper.sh can make a cgroup, cap its memory, and later kill all that is in it. */
function canMakeCgroups(): boolean {
  const mounts = readFileSync("/proc/mounts", "utf8");
  const unified = /^\S+ (\S+) cgroup2 /m.exec(mounts)?.[1];
  if (!unified || release().localeCompare("5.14", "en", { numeric: true }) < 0) return false;
  try {
    accessSync(unified, constants.W_OK);
  } catch {
    return false;
  }
  const controllers = readFileSync(join(unified, "cgroup.subtree_control"), "utf8");
  return /\bmemory\b/.test(controllers) || /^\S+ \S+ cgroup rw\S*,memory\b/m.test(mounts);
}

const USE_A_VM = "Use a virtual machine with Debian.";

/** All that the tests, the demo and the benchmarks may ask of a machine, beyond Node. */
export const NEEDS: Record<Need, Description> = {
  linux: { what: "Linux", advice: USE_A_VM, isMet: () => process.platform === "linux" },
  root: {
    what: "root, to make the lab's namespaces and cgroups",
    advice: 'Put `sudo env "PATH=$PATH"` before the command.',
    after: "linux",
    isMet: () => process.getuid?.() === 0,
  },
  apt: {
    what: `Debian or Ubuntu, with ${SYSTEM_PROGRAMS.join(", ")} on PATH`,
    advice: USE_A_VM,
    after: "root",
    isMet: () => SYSTEM_PROGRAMS.every(hasProgram),
  },
  namespaces: {
    what: "the right to make namespaces and mounts, which root in a container usually lacks",
    advice: USE_A_VM,
    after: "apt",
    isMet: canMakeNamespaces,
  },
  cgroups: {
    what: "Linux 5.14 or later, with a writable cgroup2 file system and the memory controller",
    advice: USE_A_VM,
    after: "namespaces",
    isMet: canMakeCgroups,
  },
  userfaultfd: {
    what: "a kernel with userfaultfd, to make a mount hang",
    advice: "Boot the stock kernel of Debian or Ubuntu.",
    after: "linux",
    isMet: () => existsSync("/proc/sys/vm/unprivileged_userfaultfd"),
  },
  debian: {
    what: "Debian itself, for its Chromium and the packages of its other releases",
    advice: USE_A_VM,
    after: "linux",
    isMet: () => existsSync("/etc/os-release") && osRelease("ID") === "debian",
  },
  micromamba: {
    what: "micromamba on PATH, to fetch Ansible, Kubernetes and others from conda-forge",
    advice:
      "It is one file: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    after: "linux",
    isMet: () => hasProgram("micromamba"),
  },
  curl: { what: "curl on PATH", advice: "Install the package `curl`.", isMet: () => hasProgram("curl") },
  dpkg: { what: "dpkg on PATH", advice: "Install the package `dpkg`.", isMet: () => hasProgram("dpkg") },
};

/** Thrown on asking for what this machine cannot give. `npm test` leaves out the test that asked. */
export class UnmetNeed extends LabError {
  override readonly name = "UnmetNeed";

  constructor(readonly need: Need) {
    super(`This needs ${NEEDS[need].what}.\n${NEEDS[need].advice}`);
  }
}

/** The need, after those that it rests on. */
function chainOf(name: Need): Need[] {
  const { after } = NEEDS[name];
  return after ? [...chainOf(after), name] : [name];
}

/** The needs that this machine does not meet. The first process to look tells its children, so a run looks once. */
export function unmetNeeds(): Need[] {
  const names = Object.keys(NEEDS) as Need[];
  if (process.env.RUNBOOK_UNMET_NEEDS === undefined) {
    const unmet: Need[] = [];
    for (const name of names) {
      if (!chainOf(name).some((earlier) => unmet.includes(earlier)) && !NEEDS[name].isMet()) unmet.push(name);
    }
    process.env.RUNBOOK_UNMET_NEEDS = unmet.join(",");
  }
  const known = process.env.RUNBOOK_UNMET_NEEDS.split(",");
  return names.filter((name) => known.includes(name));
}

const obstacleTo = (name: Need) => chainOf(name).find((each) => unmetNeeds().includes(each));

export const machineHas = (name: Need): boolean => obstacleTo(name) === undefined;

/** Throws `UnmetNeed` unless the machine has this. The lab calls it for whatever it is asked for. */
export function need(name: Need): void {
  const obstacle = obstacleTo(name);
  if (obstacle) throw new UnmetNeed(obstacle);
}

/** Throws `UnmetNeed` unless the machine can boot a lab. */
export const needLab = (): void => need("cgroups");
