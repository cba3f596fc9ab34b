import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sortedBy } from "../../base/order.ts";
import { firstMatch, pythonRegex } from "../../template/index.ts";
import { type ArgsOf, flag, integer, text, textList } from "../fields.ts";
import type { Source } from "../module.ts";

export const folderFields = {
  dir: text(
    "A folder of such files, in place of file. They are read in order of name, and later ones win.",
  ).optional(),
  depth: integer("How many levels of dir to read; 0 is all.").optional(),
  files_matching: text("Read only the files whose names match this expression.").optional(),
  ignore_files: textList(
    "Leave out the files whose names end in a match of one of these expressions.",
  ).optional(),
  extensions: textList("The endings that the files may have; by default yaml, yml and json.").optional(),
  ignore_unknown_extensions: flag("Leave out a file with another ending, and do not fail.").optional(),
};

/** The paths to read: a folder's own files, and then those of each folder in it. */
export function varsFilesIn(folder: Source, args: ArgsOf<typeof folderFields>): string[] {
  const { depth, files_matching = "", ignore_files = [], extensions = ["yaml", "yml", "json"] } = args;
  const names = folder.contents();
  if (!names) throw new TaskFailure(`${folder.path} is not a folder`);
  const matches = (name: string, pattern: string) =>
    firstMatch(posix.basename(name), pythonRegex(pattern)) !== null;
  const wanted = names.filter(
    (name) =>
      !name.endsWith("/") &&
      (!depth || name.split("/").length <= depth) &&
      matches(name, files_matching) &&
      !ignore_files.some((pattern) => matches(name, `${pattern}$`)),
  );
  const isKnown = (name: string) => extensions.includes(posix.extname(name).slice(1));
  const unknown = args.ignore_unknown_extensions ? undefined : wanted.find((name) => !isKnown(name));
  if (unknown) {
    throw new TaskFailure(
      `${posix.join(folder.path, unknown)} does not end in ${extensions.join(", ")}; give extensions, ignore_files or ignore_unknown_extensions`,
    );
  }
  const paths = wanted.filter(isKnown).map((name) => posix.join(folder.path, name));
  return sortedBy(paths, (path) => `${posix.dirname(path)}\0${posix.basename(path)}`);
}
