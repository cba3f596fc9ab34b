import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Packages } from "../cache/layers.ts";
import type { HostSpec, LabHost } from "../lab.ts";

export type ManagerName = "apt" | "dnf" | "zypper";

const RPM = { debian: ["zypper", "rpm", "createrepo-c", "gpg", "gpg-agent"] };
const TOOLS: Record<ManagerName, Packages[]> = {
  apt: [{ debian: ["apt", "gpg", "gpgv"] }],
  zypper: [RPM],
  dnf: [RPM, { debian: ["dnf"] }],
};

const read = (name: string) => readFileSync(join(import.meta.dirname, name), "utf8");
const program = (name: string) => ({ content: read(name), mode: 0o755 });

/** The fingerprints of site.asc, which has a subkey, and other.asc. Their secret keys were thrown away. */
export const KEYS = {
  site: "6C3D328B834208CAD0F2D822CB4AA94F75E19244",
  other: "0CB1EDD48F06557B723667ACEFC35B7969EF4A0E",
};

/** A host with real package managers, and the programs `reset-packages` and `package-state`. */
export const packageHost = (name: string, managers: ManagerName[] = ["apt", "dnf", "zypper"]): HostSpec => ({
  name,
  packages: managers.flatMap((manager) => TOOLS[manager]),
  files: {
    "/usr/local/bin/repositories.sh": program("repositories.sh"),
    "/usr/local/bin/set-up-packages": program("set-up.sh"),
    "/usr/local/bin/reset-packages": program("reset.sh"),
    "/usr/local/bin/package-state": program("state.sh"),
    "/srv/packages/site.asc": read("site.asc"),
    "/srv/packages/other.asc": read("other.asc"),
  },
});

/** Builds the repositories of repositories.sh, and serves /srv/packages at http://127.0.0.1:8070. */
export const setUpPackages = (host: LabHost) => host.sh("set-up-packages");
