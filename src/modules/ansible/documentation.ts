import type { Value } from "../../base/values/value.ts";
import type { PluginFinder } from "./finder.ts";
import { textOf, valueAt, yamlIn } from "./plugin-files.ts";

/** The YAML that a Python file assigns to a name. */
function assigned(file: string, name: string): Value {
  const pattern = new RegExp(`^\\s*${name}\\s*=\\s*r?("""|''')(.*?)\\1`, "ms");
  return yamlIn(pattern.exec(textOf(file))?.[2] ?? "");
}

function fragment(finder: PluginFinder, name: string): Value {
  const whole = finder.find("doc_fragments", name);
  if (whole) return assigned(whole.file, "DOCUMENTATION");
  const at = name.lastIndexOf(".");
  const owner = finder.find("doc_fragments", name.slice(0, at));
  return owner ? assigned(owner.file, name.slice(at + 1).toUpperCase()) : null;
}

/** A module's documented options, also by their aliases, each with its documentation. */
export function documentedOptions(finder: PluginFinder, file: string): Map<string, Value> {
  const own = assigned(file, "DOCUMENTATION");
  const fragments = [valueAt(own, "extends_documentation_fragment") ?? []].flat().map(String);
  const options = new Map<string, Value>();
  for (const part of [...fragments.map((name) => fragment(finder, name)), own]) {
    const listed = valueAt(part, "options");
    for (const [name, option] of listed instanceof Map ? listed : [])
      for (const one of [name, valueAt(option, "aliases") ?? []].flat()) options.set(String(one), option);
  }
  return options;
}
