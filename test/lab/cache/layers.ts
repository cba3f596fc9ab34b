import { need, osRelease } from "../machine/needs.ts";
import { cached } from "./cache.ts";

export interface Packages {
  /** Debian packages. What they depend on comes too. */
  debian?: string[];
  /** Takes `debian` from this suite, such as `trixie`, and not from the machine's own. See suite.sh. */
  suite?: string;
  /** What to use, with a warning, where the machine's mirror does not give `suite`. The default is its own `debian`. */
  fallback?: Packages;
  /** conda-forge specs, such as `ansible-core=2.20`, solved as one environment. */
  conda?: string[];
  /** Puts the programs of the `conda` packages in the place of the base's own. */
  inPlace?: boolean;
}

export const maxHosts = 512;

const basePackages = `base-files base-passwd bash bsdutils busybox catatonit coreutils curl dash debianutils
  diffutils findutils grep gzip hostname iproute2 jq libc-bin libstdc++6 login mawk mount ncurses-base
  ncurses-bin netbase openssh-client openssh-server openssl passwd procps python3 sed socat sudo systemd tar
  tzdata util-linux`.split(/\s+/);

const ownSuite = () => osRelease("VERSION_CODENAME");
const aptSystem = () => `${ownSuite()}-${process.arch}`;

function debian(base: string, packages: string[], what: string): Promise<string> {
  return cached({
    kind: "debian",
    doing: `fetching ${what} with apt`,
    script: "debian.sh",
    args: [aptSystem(), base, ...packages.toSorted()],
  });
}

const suiteEntries = new Map<string, Promise<string | Error>>();

/** The entry with another suite's packages, or why they cannot be had. A process tries, and warns, once. */
function fromSuite(base: string, suite: string, packages: string[]): Promise<string | Error> {
  const what = `${packages.join(", ")} of Debian ${suite}`;
  const fetch = async () =>
    cached({
      kind: suite.replace(/\W/g, ""),
      doing: `fetching ${what} with apt`,
      script: "suite.sh",
      args: [aptSystem(), base, await debian(base, ["patchelf"], "patchelf"), suite, ...packages.toSorted()],
    });
  const warn = (error: Error) => {
    process.stderr.write(`lab: ${error.message.trim()}\nlab: falling back, without ${what}\n`);
    return error;
  };
  const entry = suiteEntries.get(what) ?? fetch().catch(warn);
  suiteEntries.set(what, entry);
  return entry;
}

async function suiteFailure({ suite, debian = [] }: Packages): Promise<Error | undefined> {
  const { base } = await baseImage();
  if (suite === undefined || suite === ownSuite()) return undefined;
  const entry = await fromSuite(base, suite, debian);
  return entry instanceof Error ? entry : undefined;
}

/** Whether the lab gives these packages from the suite that they name, and not their fallback. */
export const hasSuite = async (packages: Packages): Promise<boolean> => !(await suiteFailure(packages));

/** For a test of one version. Debian's mirrors have every suite, so on Debian a failed fetch fails the test. */
export async function needSuite(packages: Packages): Promise<void> {
  const failure = await suiteFailure(packages);
  if (!failure) return;
  need("debian");
  throw failure;
}

function conda(base: string, specs: string[]): Promise<string> {
  return cached({
    kind: "conda",
    doing: `fetching ${specs.join(", ")} from conda-forge`,
    needs: "micromamba",
    script: "conda.sh",
    args: [base, ...specs.toSorted()],
  });
}

function inPlace(base: string, condaEntry: string, specs: string[]): Promise<string> {
  const names = specs.map((spec) => spec.replace(/[=<>].*/, ""));
  return cached({
    kind: "in-place",
    doing: `linking ${names.join(", ")} in the place of Debian's`,
    script: "in-place.sh",
    args: [base, condaEntry, ...names],
  });
}

/** The two cache entries under every host: Debian's files, and their configuration with the keys. */
export async function baseImage(): Promise<{ base: string; system: string }> {
  need("namespaces");
  const base = await debian("-", basePackages, "a small Debian with sshd, systemd and Python");
  const system = await cached({
    kind: "system",
    doing: "making the hosts' configuration and SSH keys",
    script: "system.sh",
    args: [base, String(maxHosts)],
  });
  return { base, system };
}

/** The cache entries that make a root file system with these packages, topmost first. */
export async function layersFor(...wanted: (Packages | Packages[] | undefined)[]): Promise<string[]> {
  const { base, system } = await baseImage();
  const extra = await Promise.all(wanted.flat().map((packages) => entriesFor(base, packages ?? {})));
  return [system, ...new Set(extra.flat()), base];
}

async function entriesFor(base: string, packages: Packages): Promise<string[]> {
  const { debian: names = [], conda: specs = [], suite, fallback = { debian: names } } = packages;
  const fromApt = async () => {
    if (names.length === 0) return [];
    if (suite === undefined || suite === ownSuite()) return [await debian(base, names, names.join(", "))];
    const entry = await fromSuite(base, suite, names);
    return entry instanceof Error ? entriesFor(base, fallback) : [entry];
  };
  const fromConda = async () => {
    if (specs.length === 0) return [];
    const entry = await conda(base, specs);
    return packages.inPlace ? [await inPlace(base, entry, specs), entry] : [entry];
  };
  return (await Promise.all([fromApt(), fromConda()])).flat();
}
