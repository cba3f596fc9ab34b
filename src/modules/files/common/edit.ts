import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Entries } from "../../../changes/path/entries.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { type ArgsOf, field } from "../../fields.ts";
import type { Plan } from "../../module.ts";
import { attributesFor, differs, wantedAttributes } from "./attributes.ts";
import { type Flag, type FlagArgs, flagFields, inspectFlags, writeWithFlags } from "./flags.ts";
import { contentOf, inspectPath, missingParents, newFolders, pathField } from "./paths.ts";
import { editLines, fromBytes, toBytes } from "./text.ts";
import { backupSuffix, type Target, write, writeFields } from "./write.ts";

export const editFields = {
  path: pathField("The file to edit.").alias("dest", "destfile", "name"),
  ...writeFields,
};

export const encodingField = field(
  "text",
  "Only UTF-8. A byte that is not UTF-8 stays as it is.",
  "utf-8",
  (value) => (typeof value === "string" && /^utf[-_]?8$/i.test(value) ? value : undefined),
).optional();

/** For the modules that edit any text. */
export const textEditFields = { ...editFields, ...flagFields, encoding: encodingField };

export interface Edit extends Target {
  flags?: Flag[];
  create: boolean;
  folders: PathInfo[];
}

export async function openForEdit(
  { create = false, ...args }: ArgsOf<typeof editFields> & FlagArgs & { create?: boolean },
  host: HostReader,
): Promise<Edit> {
  const [before, wanted] = await Promise.all([
    inspectPath(host, args.path, { content: true, follow: true }),
    wantedAttributes(args, host),
  ]);
  const folders = create ? await missingParents(host, before) : [];
  const flags = await inspectFlags(args, host, [before]);
  return {
    flags,
    before,
    wanted,
    create,
    folders,
    validate: args.validate,
    backupSuffix: backupSuffix(args),
  };
}

/** The failure for a path that cannot be edited. Playbooks test for Ansible's `rc`. */
export function uneditable({ before: { path, type }, create }: Edit): Plan | undefined {
  if (type === "directory")
    return { result: { failed: true, rc: 256, msg: `${path} is not a regular file` } };
  if (type === "absent" && !create)
    return { result: { failed: true, rc: 257, msg: `${path} does not exist` } };
  return undefined;
}

const BYTE_ORDER_MARK = "\ufeff";

function storedText({ before, create }: Edit): string {
  if (before.type === "absent" && create) return "";
  const bytes = contentOf(before);
  if (/^(fffe|feff)/.test(bytes.toString("hex", 0, 2))) {
    throw new TaskFailure(
      `${before.path} is in UTF-16, and an edit would mix encodings: convert it with iconv`,
    );
  }
  return fromBytes(bytes);
}

/** Plans what `change` does to the file's text. A byte order mark is kept, and not passed to `change`. */
export function planEdit(
  edit: Edit,
  change: (text: string) => { text: string; msg: string; found?: number },
): Plan {
  const stored = storedText(edit);
  const mark = stored.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const { text, msg, found } = change(stored.slice(mark.length));
  const { changes, backup } = write(edit, toBytes(mark + text));
  const adjusted =
    edit.before.type === "file" && differs(edit.before, attributesFor(edit.before, "file", edit.wanted));
  const notes = [mark + text === stored ? "" : msg, adjusted ? "ownership or permissions changed" : ""];
  return {
    result: { msg: notes.filter(Boolean).join(" and "), found, backup_file: backup },
    changes: writeWithFlags(edit.flags ?? [], [...newFolders(edit.folders), ...changes]),
  };
}

/** Opens a file whose mode and owner the task does not set. It is made if it is missing. */
export function openPlainly(host: HostReader, path: string, backup = false): Promise<Edit> {
  const none = { mode: undefined, owner: undefined, group: undefined, validate: undefined };
  return openForEdit({ ...none, path, backup, create: true }, host);
}

/**
 * Plans what `change` does to the lines of a file, and nothing if they stay the same. With `entries`, the undo
 * keeps what others have done to the other lines.
 */
export function planLines(edit: Edit, change: (lines: string[]) => string[], entries?: Entries): Plan {
  let isSame = true;
  const plan = planEdit({ ...edit, entries }, (old) => {
    const text = editLines(old, change);
    isSame = text === old;
    return { text, msg: "" };
  });
  return isSame ? { result: {} } : plan;
}
