import type { Description } from "../kind.ts";
import { firstFew } from "../path/inspect/report.ts";
import { ACTIONS, type Package, type PackagesChange } from "./change.ts";
import { named, namesOf, versionOf } from "./state.ts";

export const PACKAGES = "packages";

/** A line for each package that goes, comes, or is only installed again or marked. */
function diffOf(change: PackagesChange, from: Package[], to: Package[]): string {
  const lines = namesOf(change).flatMap((name) => {
    const [old, next] = [named(from, name).map(versionOf), named(to, name).map(versionOf)];
    const only = (sign: string, these: string[], those: string[]) =>
      these.filter((one) => !those.includes(one)).map((one) => `${sign}${name} ${one}`);
    const changed = [...only("-", old, next), ...only("+", next, old)];
    return changed.length > 0 ? changed : old.map((one) => ` ${name} ${one}`);
  });
  return lines.join("\n");
}

const caveatsOf = ({ noUndo, losses }: PackagesChange) =>
  noUndo ? [noUndo] : losses.map((loss) => `a rollback cannot take back ${loss}`);

export function showPackages(change: PackagesChange): Description {
  const effects = ACTIONS.flatMap((action) => {
    const names = new Set(change.actions.flatMap((one) => (one.action === action ? one.name : [])));
    return names.size > 0 ? `${action} ${firstFew([...names], " ")}` : [];
  });
  return {
    subject: PACKAGES,
    effects: [...effects, ...caveatsOf(change)],
    diff: diffOf(change, change.before, change.after),
    undo: change.noUndo
      ? undefined
      : "the packages as they were; users and data that their scripts made may stay",
  };
}

export function showPackagesUndo(change: PackagesChange): Description {
  return {
    subject: PACKAGES,
    effects: [`as before: ${firstFew(namesOf(change), " ")}`, ...caveatsOf(change)],
    diff: diffOf(change, change.after, change.before),
  };
}
