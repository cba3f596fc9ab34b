import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Package } from "../../changes/packages/change.ts";
import { apt, dpkgFormat, fullName } from "../../changes/packages/managers/apt.ts";
import { compareDebianVersions } from "../../changes/packages/managers/debian-version.ts";
import { rowsOf } from "../../changes/packages/managers/manager.ts";
import { isRemnant, named } from "../../changes/packages/state.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { globRegex } from "../files/common/glob.ts";
import { isPattern } from "./names.ts";

/** A package as a task names it. The name may be a pattern, and may end in `:ARCH`. */
export interface Spec {
  name: string;
  exactly?: string;
  atLeast?: string;
}

/** apt-get would read a leading sign as an option, and a final `-` as a removal. */
export const SPEC = /^[\w*?[][\w+.:*?[\]!-]*(?<!-)(>?=[\w+.:~*?[\]-]+)?$/;

export function parseSpec(written: string): Spec {
  const [name = "", sign, version] = written.split(/(>?=)/);
  return { name, exactly: sign === "=" ? version : undefined, atLeast: sign === ">=" ? version : undefined };
}

export function withName(packages: Package[], { name }: Spec): Package[] {
  if (!isPattern(name) && !name.includes(":")) return named(packages, name);
  const pattern = globRegex(name);
  return packages.filter((one) => pattern.test(name.includes(":") ? fullName(one) : one.name));
}

export const hasVersion = ({ version }: Package, { exactly, atLeast }: Spec) =>
  (!exactly || globRegex(exactly).test(version)) &&
  (!atLeast || compareDebianVersions(version, atLeast) >= 0);

/** Puts an installed package in the place of a name that it provides and that no real package has. */
export async function withProviders(host: HostReader, specs: Spec[], installed: Package[]): Promise<Spec[]> {
  const missing = specs.filter((spec) => !isPattern(spec.name) && withName(installed, spec).length === 0);
  if (missing.length === 0) return specs;
  const listing = await host.run(sh`dpkg-query -W -f ${dpkgFormat("Package", "Status", "Provides")}`);
  const providers = new Map(
    rowsOf(outputOf(listing, "list the packages")).flatMap(([name = "", status = "", provides = ""]) =>
      status.endsWith(" installed")
        ? provides.split(", ").map((one) => [one.split(" ")[0], name] as const)
        : [],
    ),
  );
  const provided = missing.map(({ name }) => name).filter((name) => providers.has(name));
  if (provided.length === 0) return specs;
  const offered = await host.run(sh`${apt.functions}use_copy; apt_tool apt-cache madison ${provided}`);
  const real = outputOf(offered, "read apt's lists")
    .split("\n")
    .map((line) => line.split("|")[0]?.trim());
  return specs.map((spec) =>
    provided.includes(spec.name) && !real.includes(spec.name)
      ? { name: providers.get(spec.name) ?? spec.name }
      : spec,
  );
}

/** What follows `apt-get install`, without the packages that are right already. */
export function toInstall(
  specs: Spec[],
  installed: Package[],
  { latest = false, onlyUpgrade = false },
): string[] {
  const whole = installed.filter(({ state }) => state === undefined);
  const due = specs.filter((spec) => {
    const present = withName(whole, spec);
    if (present.length === 0) return !onlyUpgrade;
    // A pattern may stand for more packages, or for a newer version.
    return (
      latest ||
      isPattern(`${spec.name}${spec.exactly ?? ""}`) ||
      !present.some((one) => hasVersion(one, spec))
    );
  });
  const words = due.map(({ name, exactly }) => (exactly ? `${name}=${exactly}` : name));
  if (latest || !due.some(({ name }) => isPattern(name))) return words;
  if (due.some(({ exactly, atLeast }) => exactly ?? atLeast))
    throw new TaskFailure("a pattern of names cannot go with a version in one task: make two tasks of it");
  return ["--no-upgrade", ...words];
}

export const toRemove = (specs: Spec[], installed: Package[], purge: boolean) =>
  specs
    .flatMap((spec) =>
      withName(installed, spec).filter((one) => (isRemnant(one) ? purge : hasVersion(one, spec))),
    )
    .map(fullName);
