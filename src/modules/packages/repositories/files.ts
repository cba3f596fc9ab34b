import { sh } from "../../../base/shell.ts";
import type { Planned } from "../../../changes/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import type { ArgsOf } from "../../fields.ts";
import type { attributeFields } from "../../files/common/attributes.ts";
import { openForEdit, planEdit } from "../../files/common/edit.ts";
import { removal } from "../../files/common/paths.ts";
import { fromBytes } from "../../files/common/text.ts";

/** A file that lists repositories. One that does not exist is empty. */
export interface ListFile {
  path: string;
  exists: boolean;
  text: string;
  /** Gives it this text. With none left, the file is removed. */
  becomes(text: string): Planned[];
}

/** `attributes` are for a file that it makes and, with `always`, for one that is there. */
export async function openList(
  host: HostReader,
  path: string,
  { always = false, ...attributes }: Partial<ArgsOf<typeof attributeFields>> & { always?: boolean } = {},
): Promise<ListFile> {
  const itself = await host.path(path);
  const exists = itself.type !== "absent";
  const { mode, owner, group } = always || !exists ? attributes : ({} as typeof attributes);
  const edit = await openForEdit(
    { path, mode, owner, group, validate: undefined, backup: false, create: true },
    host,
  );
  const text = fromBytes(edit.before.content ?? Buffer.alloc(0)).replace(/^\ufeff/, "");
  return {
    path,
    exists,
    text,
    becomes(next) {
      if (next === "") return text === "" ? [] : [removal(itself.type === "file" ? edit.before : itself)];
      return planEdit(edit, () => ({ text: next, msg: "" })).changes ?? [];
    },
  };
}

/** The paths in a folder whose names end in one of these ways. */
export async function pathsIn(host: HostReader, folder: string, ending: RegExp): Promise<string[]> {
  const listing = await host.run(sh`[ ! -d ${folder} ] || ls -- ${folder}`);
  const names = outputOf(listing, `list ${folder}`).split("\n");
  return names.filter((name) => ending.test(name)).map((name) => `${folder}/${name}`);
}
