import { posix } from "node:path";
import type { Dict, Value } from "../../../base/values/value.ts";
import { parseJson, TemplateError } from "../../../template/index.ts";
import type { Sections } from "./sections.ts";

/** As Python's configparser reads it: keys in lower case, and DEFAULT's in every section. */
function parseIni(text: string): Dict | undefined {
  const sections = new Map<string, Map<string, string>>();
  let [section, key]: [Map<string, string> | undefined, string | undefined] = [undefined, undefined];
  for (const line of text.split(/\r?\n/).filter((one) => !/^\s*([#;]|$)/.test(one))) {
    const [, title, name, value = ""] = /^\s*(?:\[(.+)\]|(.+?)\s*[=:](.*))/.exec(line) ?? [];
    if (section && key && /^\s/.test(line)) section.set(key, `${section.get(key)}\n${line.trim()}`);
    else if (title !== undefined) {
      [section, key] = [new Map(), undefined];
      sections.set(title, section);
    } else if (section && name !== undefined) {
      key = name.toLowerCase();
      section.set(key, value.trim());
    } else return undefined;
  }
  const defaults = sections.get("DEFAULT") ?? [];
  sections.delete("DEFAULT");
  return new Map([...sections].map(([title, values]) => [title, new Map([...defaults, ...values])]));
}

function parse(text: string, path: string): Value {
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return parseIni(text) ?? `${path} is neither JSON nor INI`;
  }
}

/** The site's own facts. As in Ansible, a file that fails gives a text that says so. */
export function local(host: Sections): { ansible_local: Dict } {
  const paths = host.names.flatMap((name) => /^file (.*)/.exec(name)?.[1] ?? []);
  const read = (path: string) => {
    const code = host.text(`code ${path}`);
    return code === "0" ? parse(host.text(`file ${path}`), path) : `${path} failed with exit code ${code}`;
  };
  return { ansible_local: new Map(paths.map((path) => [posix.basename(path, ".fact"), read(path)])) };
}
