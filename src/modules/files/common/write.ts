import { createHash, randomInt } from "node:crypto";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, quote, shellCode } from "../../../base/shell.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { PathInfo } from "../../../host/reader.ts";
import { splitWords } from "../../commands/words.ts";
import { type ArgsOf, field, flag } from "../../fields.ts";
import { attributeChanges, attributeFields, attributesFor, type WantedAttributes } from "./attributes.ts";
import { absent, contentOf } from "./paths.ts";

/** A command line with `%s` for the file to check, as code that finds that file in `$1`. */
function validator(line: string): Command {
  if (!line.includes("%s")) throw new TaskFailure(`validate needs %s where the file's path goes: ${line}`);
  const quoteText = (word: string) =>
    word
      .split(/(%[s%])/)
      .map((part) => (part === "%s" ? '"$1"' : part && quote(part === "%%" ? "%" : part)))
      .join("") || "''";
  return shellCode(`exec ${splitWords(line).map(quoteText).join(" ")}`);
}

export const writeFields = {
  ...attributeFields,
  backup: flag("Also keep the old version beside the file, under a name with the time.").default(false),
  validate: field(
    "text",
    "A command that must accept the new content first; %s is its path.",
    "a command with %s where the file's path goes",
    (value) => (typeof value === "string" && (value === "" || value.includes("%s")) ? value : undefined),
  ).optional(),
};

export const digest = (algorithm: string, bytes: Buffer) => createHash(algorithm).update(bytes).digest("hex");

/** The ending of a backup's name, if the task wants one. */
export function backupSuffix({ backup }: { backup: boolean }): string | undefined {
  if (!backup) return undefined;
  return `.${randomInt(1000, 100_000)}.${new Date().toISOString().slice(0, 19).replace("T", "@")}~`;
}

/** A file as inspected, and how the task wants it kept. */
export interface Target extends Partial<Pick<ArgsOf<typeof writeFields>, "validate">> {
  before: PathInfo;
  wanted: WantedAttributes;
  backupSuffix?: string;
  entries?: PlannedPath["entries"];
}

/** Gives a file this content and the wanted attributes, changing only what differs. */
export function write(target: Target, content: Buffer): { changes: PlannedPath[]; backup?: string } {
  const { before, wanted, validate, backupSuffix } = target;
  const old = before.type === "absent" ? undefined : contentOf(before);
  if (old?.equals(content)) return { changes: attributeChanges(before, wanted) };
  const edit: PlannedPath = {
    kind: "path",
    before,
    after: { type: "file", content, ...attributesFor(before, "file", wanted) },
    validate: validate ? validator(validate) : undefined,
    entries: target.entries,
  };
  if (!old || !backupSuffix) return { changes: [edit] };
  const backup = before.path + backupSuffix;
  // Only root may give a file away.
  const owner = wanted.identity.uid === 0 ? { uid: before.uid, gid: before.gid } : {};
  const after = { type: "file", content: old, mode: before.mode, ...owner } as const;
  // Marked secret, as its diff would put all the old content in the journal.
  return { changes: [{ kind: "path", before: absent(backup), after, secret: true }, edit], backup };
}
