import { readFileSync } from "node:fs";
import { hasProgram, requireLabMachine } from "../machine/needs.ts";
import { LabError } from "../machine/process.ts";
import { cached } from "./cache.ts";

export interface Packages {
  /** Debian packages. What they depend on comes too. */
  debian?: string[];
  /** conda-forge specs, such as `ansible-core=2.20`, solved as one environment. */
  conda?: string[];
}

export const maxHosts = 512;

export const micromambaAdvice =
  "micromamba is not on PATH. It is one file, and this page says how to get it:\nhttps://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html";

const basePackages = `base-files base-passwd bash bsdutils busybox catatonit coreutils curl dash debianutils
  diffutils findutils grep gzip hostname iproute2 jq libc-bin libstdc++6 login mawk mount ncurses-base
  ncurses-bin netbase openssh-client openssh-server openssl passwd procps python3 sed socat sudo systemd tar
  tzdata util-linux`.split(/\s+/);

function debian(base: string, packages: string[], what: string): Promise<string> {
  const release = /^VERSION_CODENAME=(\w+)/m.exec(readFileSync("/etc/os-release", "utf8"))?.[1];
  return cached({
    kind: "debian",
    doing: `fetching ${what} with apt`,
    script: "debian.sh",
    args: [`${release}-${process.arch}`, base, ...packages.toSorted()],
  });
}

async function conda(base: string, specs: string[]): Promise<string> {
  const doing = `fetching ${specs.join(", ")} from conda-forge`;
  try {
    return await cached({ kind: "conda", doing, script: "conda.sh", args: [base, ...specs.toSorted()] });
  } catch (error) {
    throw hasProgram("micromamba") ? error : new LabError(`${doing} failed: ${micromambaAdvice}`);
  }
}

/** The two cache entries under every host: Debian's files, and their configuration with the keys. */
export async function baseImage(): Promise<{ base: string; system: string }> {
  requireLabMachine();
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
  const extra = await Promise.all(
    wanted
      .flat()
      .flatMap((packages) => [
        ...(packages?.debian?.length ? [debian(base, packages.debian, packages.debian.join(", "))] : []),
        ...(packages?.conda?.length ? [conda(base, packages.conda)] : []),
      ]),
  );
  return [system, ...new Set(extra), base];
}
