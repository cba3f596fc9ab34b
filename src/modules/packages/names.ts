import { field, textList } from "../fields.ts";

const anyTexts = textList("");

/** A list of packages, each of which `pattern` must match. An empty item is left out, as it comes of an empty variable. */
export const packageList = (help: string, expected: string, pattern: RegExp) =>
  field("list", help, expected, (value) => {
    const names = anyTexts
      .check(value)
      .value?.map((name) => name.trim())
      .filter(Boolean);
    return names?.every((name) => pattern.test(name)) ? names : undefined;
  });

export const isPattern = (name: string) => /[*?[]/.test(name);
export const isRpmFile = (name: string) => name.includes("://") || name.endsWith(".rpm");

/** The flags whose switch is on. */
export const flagsOf = (switches: Record<string, boolean | undefined>) =>
  Object.keys(switches).filter((flag) => switches[flag]);

export const UNDO_NOTES =
  "The plan is the package manager's own simulation, and a rollback puts back the versions that were there: see [packages](packages.md).";
