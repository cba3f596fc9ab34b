import { groupBy } from "../../base/group.ts";
import type { Package, PackagesChange } from "./change.ts";
import type { Step } from "./managers/manager.ts";

/** What a transaction does, by the packages that it touches. */
export type Difference = Pick<PackagesChange, "actions" | "before" | "after">;

/** dpkg keeps the configuration of a package that was removed and not purged. */
export const isRemnant = ({ state }: Package) => state === "config-files";
export const isBroken = (one: Package) => one.state !== undefined && !isRemnant(one);

export const namesOf = ({ actions }: Difference) => [...new Set(actions.map(({ name }) => name))];
const indexes = new WeakMap<object, Map<string, unknown[]>>();

/** Those with this name. A list is indexed when it is first asked, so it must not change afterwards. */
export function named<Of extends { name: string }>(all: readonly Of[], name: string): Of[] {
  if (!indexes.has(all))
    indexes.set(
      all,
      groupBy(all, (one) => one.name),
    );
  return (indexes.get(all)?.get(name) ?? []) as Of[];
}

export const touches = ({ actions }: Difference, name: string) => named(actions, name).length > 0;

export const isPurged = ({ actions }: Difference, name: string) =>
  named(actions, name).some(({ action }) => action === "purge");

export const isSameBuild = (one: Package, other: Package) =>
  one.name === other.name && one.arch === other.arch && one.version === other.version;

export const hasBuild = (all: Package[], one: Package) =>
  named(all, one.name).some((other) => isSameBuild(one, other));

/** Its version and state, without its marks. */
export const versionOf = (one: Package) =>
  isRemnant(one)
    ? `(configuration only) ${one.arch}`
    : `${one.version} ${one.arch}${one.state ? ` (${one.state})` : ""}`;

export const withMarks = (one: Package) =>
  [versionOf(one), one.auto && "automatic", !one.state && one.selection].filter(Boolean).join(", ");

/** The packages of one name in words, which are also what is compared. */
export const spell = (packages: Package[], words = versionOf) =>
  packages.map(words).sort().join(" and ") || "not installed";

/** The names whose versions or states differ. */
export function differingNames(one: Package[], other: Package[]): string[] {
  const lines = (packages: Package[]) =>
    new Map(packages.map((each) => [`${each.name} ${versionOf(each)}`, each.name]));
  const only = (these: Map<string, string>, those: Map<string, string>) =>
    [...these].flatMap(([line, name]) => (those.has(line) ? [] : [name]));
  const [ours, theirs] = [lines(one), lines(other)];
  return [...new Set([...only(ours, theirs), ...only(theirs, ours)])].sort();
}

/** What a simulation's steps make of the installed packages. */
export function differenceOf(installed: Package[], steps: Step[]): Difference {
  const names = new Set(steps.map(({ name }) => name));
  const before = installed.filter(({ name }) => names.has(name));
  const kept = before.filter(
    (one) => !isRemnant(one) && !named(steps, one.name).some(({ replaces }) => replaces?.(one)),
  );
  return {
    actions: steps.map(({ name, action }) => ({ name, action })).sort((a, b) => (a.name < b.name ? -1 : 1)),
    before,
    after: [...kept, ...steps.flatMap(({ adds }) => adds ?? [])],
  };
}

/** Whether a removal leaves configuration behind is not known ahead, so only a purge must leave none. */
export function isAsLeft(change: Difference, name: string, now: Package[]): boolean {
  const present = named(now, name).filter((one) => !isRemnant(one) || isPurged(change, name));
  return spell(present) === spell(named(change.after, name));
}

/** An undo does not break again what the transaction has mended. */
export function isAsFound(change: Difference, name: string, now: Package[], words = withMarks): boolean {
  const before = named(change.before, name);
  const mended = before.map((one) =>
    isBroken(one) ? { ...one, state: undefined, selection: undefined } : one,
  );
  return [before, mended].some((one) => spell(one, words) === spell(named(now, name), words));
}
