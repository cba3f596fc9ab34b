import type { Dict } from "../../../base/values/value.ts";
import { readText } from "../../grammar/keyword-kinds.ts";
import { type Context, merged } from "../context.ts";
import { findFile, readVariableFile } from "../files.ts";
import type { Located } from "../located.ts";
import { needsHost, staticText } from "../static-render.ts";

/**
 * Reads vars_files in order. A file's name may use the variables of the files before it. From the first name
 * that needs a host, they are `late`: the run reads them for each host, and those that can be are read here too.
 */
export function readVariableFiles(
  list: Located | undefined,
  context: Context,
): { playVars: Dict; late: string[][] } {
  const { playFolder } = context;
  const late: string[][] = [];
  let playVars = context.playVars;
  for (const at of list?.oneOrMany() ?? []) {
    const soFar = { ...context, playVars };
    const items = at.oneOrMany().map((one) => ({ one, written: readText(one) }));
    if (!items.every((item): item is { one: Located; written: string } => item.written !== undefined))
      continue;
    const isLate = items.some(({ one, written }) => needsHost(one, written, soFar));
    if (isLate || late.length > 0) late.push(items.map(({ written }) => written));
    if (isLate) {
      at.session.usage.incomplete = true;
      continue;
    }
    const names = items.map(({ one, written }) => staticText(one, written, soFar, "or use include_vars"));
    if (!names.every((name) => name !== undefined)) continue;
    const file = findFile(at, names, [`${playFolder}/vars`, playFolder]);
    if (file) playVars = merged(playVars, readVariableFile(at, file));
  }
  return { playVars, late };
}
