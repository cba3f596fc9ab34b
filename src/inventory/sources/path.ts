import { basename, join } from "node:path";
import { Refusal } from "../../base/errors/problem.ts";
import { isProgram } from "../../base/text/file.ts";
import { parseOpened } from "../../base/vault/contents.ts";
import type { InventoryBuilder } from "../builder.ts";
import { entriesOf, openFile, parseDocument, readText, statOf } from "../files.ts";
import { withinMatchLimit } from "../term.ts";
import { isHostsLine, readEtcHosts } from "./etc-hosts.ts";
import { readIni } from "./ini.ts";
import { isGroupFile, readGroupFile } from "./pdsh.ts";
import { readScript } from "./script.ts";
import { hardwareIn, readSls } from "./sls.ts";
import { readTree } from "./tree.ts";

export interface PathOptions {
  /** Patterns of the names in a folder that are no sources. */
  ignored?: readonly string[];
  skipsPrograms?: boolean;
}

const NOT_A_SOURCE =
  /^(group_vars|host_vars|vars_plugins|README)$|\.(bak|cfg|md|orig|py[co]|retry|rpm\w*|rst|swp|txt)$/;
const YAML_START = /^(---|%YAML|\{|- |\[\s*(["{\]]|$)|[^\s=[]+\s*:(\s|$))/;

function readDocument(builder: InventoryBuilder, text: string, file: string): void {
  const document = parseDocument(text, file);
  const hardware = hardwareIn(document.value);
  if (hardware) readSls(builder, hardware, document);
  else readTree(builder, document, file);
}

function readSource(builder: InventoryBuilder, text: string, file: string): void {
  const firstLine = /^[^\S\n]*([^#;\s].*)/m.exec(text)?.[1] ?? "";
  if (isHostsLine(firstLine)) readEtcHosts(builder, text, file);
  else if (YAML_START.test(firstLine)) readDocument(builder, text, file);
  else readIni(builder, text, file);
}

function readFile(builder: InventoryBuilder, file: string): void {
  // It would pass for a faulty INI file.
  if (file.endsWith(".toml")) {
    throw new Refusal({
      message: "TOML inventories are not supported",
      place: { file },
      hint: "save what `ansible-inventory --list` prints, and name that file",
    });
  }
  const opened = openFile(file);
  const read = () => parseOpened(opened, file, (text) => readSource(builder, text, file));
  if (opened.wasEncrypted) builder.sealAdded(opened.seal, read);
  else read();
}

function withoutMatches(names: string[], pattern: string): string[] {
  const expression = new RegExp(pattern);
  return withinMatchLimit(pattern, () => names.filter((name) => !expression.test(name)));
}

async function readFolder(builder: InventoryBuilder, folder: string, options: PathOptions): Promise<void> {
  const names = entriesOf(folder).filter((name) => !NOT_A_SOURCE.test(name));
  const paths = (options.ignored ?? []).reduce(withoutMatches, names).map((name) => join(folder, name));
  const isPdsh = paths.every(
    (path) => statOf(path)?.isFile() && !isProgram(path) && isGroupFile(path, readText(path)),
  );
  for (const path of paths) {
    if (isPdsh) readGroupFile(builder, builder.group(basename(path)), path);
    else await readPath(builder, path, options);
  }
}

/** Reads a file, script or folder, whose kind is told by its content. */
export async function readPath(builder: InventoryBuilder, path: string, options: PathOptions): Promise<void> {
  if (statOf(path)?.isDirectory()) await readFolder(builder, path, options);
  else if (!isProgram(path)) readFile(builder, path);
  else if (!options.skipsPrograms) await readScript(builder, path);
}
