import { applyPatch, structuredPatch } from "diff";
import { CREDENTIAL, standsFor } from "../../base/text/credentials.ts";

const MOST_EDITS = 2000;
const MOST_CHARACTERS = 64 * 1024;

/** Unified hunks, or undefined for binary content. Bytes that are not UTF-8 show as a replacement mark. */
export function hunks(before: Buffer, after: Buffer): string | undefined {
  if (before.includes(0) || after.includes(0)) return undefined;
  const options = { context: 2, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", before.toString(), after.toString(), undefined, undefined, options);
  if (!patch) return `@@ more than ${MOST_EDITS} lines differ @@`;
  const text = patch.hunks
    .flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ])
    .join("\n");
  // Secrets and credentials are found within a line, so only whole lines are left out.
  return text.length > MOST_CHARACTERS
    ? `${text.slice(0, text.lastIndexOf("\n", MOST_CHARACTERS))}\n@@ the rest is not shown @@`
    : text;
}

/** Whether `hunks` left some or all of the changed lines out. */
export const isCutShort = (diff: string) => /^@@ (more than|the rest) /m.test(diff);

/**
 * How `now` differs from what a recorded diff made of `old`; undefined if that cannot be told. A credential
 * that the diff added is not on record, and counts as unchanged if the rest of its line is.
 */
export function hunksSince(old: string, diff: string, now: Buffer): string | undefined {
  if (diff.replaceAll(CREDENTIAL, "").includes("‹")) return undefined;
  let left: string | false;
  try {
    left = applyPatch(old, `${diff}\n`, { compareLine: (_, line, __, hidden) => standsFor(hidden, line) });
  } catch {
    // A diff that was cut short is no patch.
    return undefined;
  }
  if (left === false) return undefined;
  const known = new Set(left.split("\n"));
  const added = now
    .toString()
    .split("\n")
    .filter((line) => !known.has(line));
  const filledIn = left.split("\n").map((line) => {
    const at = line.includes(CREDENTIAL) ? added.findIndex((one) => standsFor(line, one)) : -1;
    return at < 0 ? line : added.splice(at, 1)[0];
  });
  return hunks(Buffer.from(filledIn.join("\n")), now) || undefined;
}

/** The diff that takes the file back. */
export function reverseDiff(diff: string): string {
  return (diff.endsWith("\n") ? diff : `${diff}\n`)
    .replace(/^@@ -(\S+) \+(\S+) @@/gm, "@@ -$2 +$1 @@")
    .replace(
      /(?<=^|\n)((?:-[^\n]*\n(?:\\[^\n]*\n)?)*)((?:\+[^\n]*\n(?:\\[^\n]*\n)?)*)/g,
      (_, removed: string, added: string) =>
        added.replace(/(?<=^|\n)\+/g, "-") + removed.replace(/(?<=^|\n)-/g, "+"),
    );
}
